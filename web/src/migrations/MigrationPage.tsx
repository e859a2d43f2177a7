import { useParams } from "react-router";
import { api, bodyOf, byId } from "../api/client";
import { useObject } from "../api/objects";
import type { Migration } from "../api/types";
import { CatalogLink } from "../catalogs/CatalogLink";
import { JobPage } from "../jobs/JobPage";
import { scopeFacts } from "../jobs/jobs";
import { DATA_CHOICES } from "../jobs/labels";
import { routeTabs } from "../jobs/routeTabs";
import { modeFacts } from "../jobs/schedule";
import { useHasRole } from "../session/session";
import { ConfirmButton } from "../ui/ConfirmButton";
import { countOf } from "../ui/format";
import { Loaded } from "../ui/Loaded";
import { PAGE_SIZE } from "../ui/Pager";
import { Panel } from "../ui/Panel";
import { TextLink } from "../ui/TextLink";
import { Time } from "../ui/Time";
import { Assessment } from "./Assessment";
import { CutOverButton } from "./CutOverButton";

function ResetButton({ job }: { job: Migration }) {
  const files = job.data === "shared" ? "" : ", and all its files are copied anew";
  return (
    <ConfirmButton
      verb="Reset"
      subject={job.name}
      consequence={`Every table is migrated again${files}. Earlier snapshots stay until they expire. Hive is only read.`}
      action={() => bodyOf(api.POST("/api/v1/migrations/{id}/reset", { ...byId(job.id), body: { confirm: true } }))}
      size="sm"
    />
  );
}

function factsOf(job: Migration) {
  const { skipped } = job.status.tables;
  return {
    "Hive source": <CatalogLink name={job.source} />,
    Target: <CatalogLink name={job.target} />,
    ...modeFacts(job),
    "Data files": DATA_CHOICES[job.data ?? "copy"],
    "Recovery point": <Time ms={job.status.recovery_point_ms} />,
    ...scopeFacts(job),
    ...(skipped > 0 && { "Cannot be migrated": <TextLink to="?state=skipped">{countOf(skipped, "table")}</TextLink> }),
  };
}

export function MigrationPage() {
  const query = useObject("migrations", useParams().id ?? "");
  const mayAssess = useHasRole("operator");
  return (
    <Loaded query={query}>
      {(job) => (
        <JobPage
          kind="migrations"
          job={job}
          commands={
            <>
              <CutOverButton job={job} />
              <ResetButton job={job} />
            </>
          }
          facts={factsOf(job)}
          tabs={{
            ...routeTabs("migrations", job),
            ...(mayAssess && {
              Assessment: (
                <Panel>
                  <Assessment job={job} pageSize={PAGE_SIZE} />
                </Panel>
              ),
            }),
          }}
        />
      )}
    </Loaded>
  );
}
