import type { components } from "./schema";

type Schemas = components["schemas"];

interface SchemaNames {
  warehouses: "Warehouse";
  catalogs: "Catalog";
  scopes: "Scope";
  mappings: "Mapping";
  replications: "Replication";
  monitors: "Monitor";
  migrations: "Migration";
  streams: "Stream";
  "failover-groups": "FailoverGroup";
}

export type Kind = keyof SchemaNames;
export type JobKind = Schemas["Job"]["kind"];
/** The jobs that write tables, and so have operations and checks. */
export type CarrierKind = Exclude<JobKind, "monitors">;
/** The jobs that choose a catalog's tables with scopes. */
export type ScopedKind = Exclude<JobKind, "streams">;
/** The jobs between two catalogs. */
export type MappedKind = CarrierKind & ScopedKind;
export type Stored<Of extends Kind> = Schemas[SchemaNames[Of]];
export type Draft<Of extends Kind> = Schemas[`${SchemaNames[Of]}Input`];

export type Catalog = Schemas["Catalog"];
export type Check = Schemas["Check"];
export type CheckResult = Schemas["CheckResult"];
export type Depth = Schemas["Depth"];
export type Diagnosis = Schemas["Diagnosis"];
export type FailoverGroup = Schemas["FailoverGroup"];
export type GroupStatus = Schemas["GroupStatus"];
export type Job = Stored<JobKind>;
export type JobStatus = Schemas["JobStatus"];
export type MappingReference = Schemas["MappingReference"];
export type MappingSide = Schemas["MappingSide"];
export type Migration = Schemas["Migration"];
export type Monitor = Schemas["Monitor"];
export type MonitorEvent = Schemas["MonitorEvent"];
export type Operation = Schemas["Operation"];
export type Preview = Schemas["Preview"];
export type Properties = Schemas["Properties"];
export type Replication = Schemas["Replication"];
export type Role = Schemas["Role"];
export type Sample = Schemas["Sample"];
export type ScopeFields = Schemas["ScopeFields"];
export type ScopeReference = Schemas["ScopeReference"];
export type Session = Schemas["Session"];
export type StartOptions = Schemas["StartOptions"];
export type StrandedTable = Schemas["StrandedTable"];
export type Stream = Schemas["Stream"];
export type SwitchOptions = Schemas["SwitchOptions"];
export type SwitchReport = Schemas["SwitchReport"];
export type TableDescription = Schemas["Table"];
export type TableProgress = Schemas["TableProgress"];
export type Transfer = Schemas["Transfer"];
export type WarehouseReference = Schemas["WarehouseReference"];
