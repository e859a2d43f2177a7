import { useParams } from "react-router";
import { useObject } from "../api/objects";
import { CatalogLink } from "../catalogs/CatalogLink";
import { JobPage } from "../jobs/JobPage";
import { JobScopes } from "../jobs/JobScopes";
import { ObjectDialog } from "../objects/ObjectDialog";
import { Loaded } from "../ui/Loaded";
import { Time } from "../ui/Time";
import { ConsistencyTab } from "./ConsistencyTab";
import { HeldDeletions } from "./HeldDeletions";
import { COPY_TYPES, MODES } from "./labels";
import { MappingsTab } from "./MappingsTab";
import { OperationsTab } from "./OperationsTab";
import { ReplicationForm } from "./ReplicationForm";
import { TablesTab } from "./TablesTab";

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
          }}
          tabs={{
            Tables: <TablesTab job={job} />,
            Operations: <OperationsTab id={job.id} />,
            Scopes: <JobScopes kind="replications" job={job} />,
            Mappings: <MappingsTab job={job} />,
            Consistency: <ConsistencyTab id={job.id} />,
          }}
        >
          <HeldDeletions job={job} />
          <ObjectDialog kind="replications" form={ReplicationForm} />
        </JobPage>
      )}
    </Loaded>
  );
}
