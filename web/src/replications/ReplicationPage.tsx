import { useParams } from "react-router";
import { useObject } from "../api/objects";
import { CatalogLink } from "../catalogs/CatalogLink";
import { JobPage } from "../jobs/JobPage";
import { scopeFacts } from "../jobs/jobs";
import { COPY_TYPES, MODES } from "../jobs/labels";
import { routeTabs } from "../jobs/routeTabs";
import { ObjectDialog } from "../objects/ObjectDialog";
import { Loaded } from "../ui/Loaded";
import { Time } from "../ui/Time";
import { ReplicationForm } from "./ReplicationForm";

export function ReplicationPage() {
  const query = useObject("replications", useParams().id ?? "");
  return (
    <Loaded query={query}>
      {(job) => (
        <JobPage
          kind="replications"
          job={job}
          facts={{
            Source: <CatalogLink name={job.source} />,
            Target: <CatalogLink name={job.target} />,
            Mode: MODES[job.mode ?? "one-time"],
            "Copy type": COPY_TYPES[job.snapshots ?? "all"],
            "Recovery point": <Time ms={job.status.recovery_point_ms} />,
            ...scopeFacts(job),
          }}
          tabs={routeTabs("replications", job)}
        >
          <ObjectDialog kind="replications" form={ReplicationForm} />
        </JobPage>
      )}
    </Loaded>
  );
}
