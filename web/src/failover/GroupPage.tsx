import { useParams } from "react-router";
import { useObject } from "../api/objects";
import type { FailoverGroup } from "../api/types";
import { JobPage } from "../jobs/JobPage";
import { scopeFacts } from "../jobs/jobs";
import { routeTabs } from "../jobs/routeTabs";
import { ReportTab } from "../recovery/ReportTab";
import { RestoreLink } from "../recovery/RestoreLink";
import { hasCopies } from "../recovery/restore";
import { Copyable } from "../ui/Copyable";
import { Loaded } from "../ui/Loaded";
import { Problem } from "../ui/Problem";
import { StateBadge } from "../ui/StateBadge";
import { COMMIT_MODES } from "./labels";
import { Sites } from "./Sites";
import { StrandedTab } from "./StrandedTab";
import { SwitchButton } from "./SwitchButton";
import { SwitchesTab } from "./SwitchesTab";
import { troublesOf } from "./troubles";

function factsOf(job: FailoverGroup) {
  const { state, epoch, commit, synchronous_now } = job.status.group;
  return {
    "Endpoint URI": <Copyable text={`${location.origin}/iceberg/${encodeURIComponent(job.name)}`} />,
    Endpoint: <StateBadge state={state} />,
    Epoch: epoch,
    Commits:
      commit === "synchronous" && !synchronous_now ? "Asynchronous until the secondary rejoins" : COMMIT_MODES[commit],

    ...scopeFacts(job),
  };
}

export function GroupPage() {
  const query = useObject("failover-groups", useParams().id ?? "");
  return (
    <Loaded query={query}>
      {(job) => (
        <JobPage
          kind="failover-groups"
          job={job}
          commands={
            <>
              <SwitchButton job={job} />
              {hasCopies(job) && <RestoreLink job={job.id} />}
            </>
          }
          facts={factsOf(job)}
          tabs={{
            ...routeTabs("failover-groups", job, hasCopies(job)),
            ...(hasCopies(job) && { Report: <ReportTab kind="failover-groups" job={job} /> }),
            Switches: <SwitchesTab id={job.id} />,
            Stranded: <StrandedTab stranded={job.status.group.stranded} warnings={job.status.warnings} />,
          }}
        >
          {troublesOf(job.status.group).map(({ isFault, summary, detail }) => (
            <Problem key={summary} color={isFault ? "red" : "yellow"} title={`The group ${summary}`} error={detail} />
          ))}
          <Sites {...job.status.group} />
        </JobPage>
      )}
    </Loaded>
  );
}
