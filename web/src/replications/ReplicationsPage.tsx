import { JobsPage } from "../jobs/JobsPage";
import type { JobList } from "../jobs/JobsTable";
import { ROUTE_COLUMNS } from "../jobs/routeColumns";
import { AllMappings } from "../mappings/AllMappings";
import { ReplicationForm } from "./ReplicationForm";

export const REPLICATIONS: JobList<"replications"> = { kind: "replications", columns: ROUTE_COLUMNS };

export function ReplicationsPage() {
  return (
    <JobsPage
      list={REPLICATIONS}
      description="Jobs that keep a copy of one catalog's tables in another."
      form={ReplicationForm}
      tabs={{ "Location Mappings": <AllMappings /> }}
    />
  );
}
