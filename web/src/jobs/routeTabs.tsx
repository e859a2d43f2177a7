import type { MappedKind, Stored } from "../api/types";
import { ConsistencyTab } from "./ConsistencyTab";
import { JobScopes } from "./JobScopes";
import { MappingsTab } from "./MappingsTab";
import { OperationsTab } from "./OperationsTab";
import { TablesTab } from "./TablesTab";

/** The tabs of a job between two catalogs. */
export function routeTabs(kind: MappedKind, job: Stored<MappedKind>) {
  return {
    Tables: <TablesTab kind={kind} job={job} />,
    Operations: <OperationsTab kind={kind} id={job.id} />,
    Scopes: <JobScopes kind={kind} job={job} />,
    Mappings: <MappingsTab kind={kind} job={job} />,
    Consistency: <ConsistencyTab kind={kind} id={job.id} />,
  };
}
