import { useParams } from "react-router";
import { useObject } from "../api/objects";
import { CatalogLink } from "../catalogs/CatalogLink";
import { JobPage } from "../jobs/JobPage";
import { scopeFacts } from "../jobs/jobs";
import { COPY_TYPES } from "../jobs/labels";
import { routeTabs } from "../jobs/routeTabs";
import { modeFacts } from "../jobs/schedule";
import { ReportTab } from "../recovery/ReportTab";
import { RestoreLink } from "../recovery/RestoreLink";
import { Loaded } from "../ui/Loaded";
import { Time } from "../ui/Time";

export function ReplicationPage() {
  const query = useObject("replications", useParams().id ?? "");
  return (
    <Loaded query={query}>
      {(job) => (
        <JobPage
          kind="replications"
          job={job}
          commands={<RestoreLink job={job.id} />}
          facts={{
            Source: <CatalogLink name={job.source} />,
            Target: <CatalogLink name={job.target} />,
            ...modeFacts(job),
            "Copy type": COPY_TYPES[job.snapshots ?? "all"],
            "Recovery point": <Time ms={job.status.recovery_point_ms} />,

            ...(job.immutable && { Immutable: "Yes" }),
            ...scopeFacts(job),
          }}
          tabs={{
            ...routeTabs("replications", job, true),
            Report: <ReportTab kind="replications" job={job} />,
          }}
        />
      )}
    </Loaded>
  );
}
