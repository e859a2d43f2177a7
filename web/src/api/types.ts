import type { components } from "./schema";

type Schemas = components["schemas"];

interface SchemaNames {
  warehouses: "Warehouse";
  catalogs: "Catalog";
  scopes: "Scope";
  mappings: "Mapping";
  replications: "Replication";
  monitors: "Monitor";
}

export type Kind = keyof SchemaNames;
export type JobKind = Schemas["Job"]["kind"];
export type Stored<Of extends Kind> = Schemas[SchemaNames[Of]];
export type Draft<Of extends Kind> = Schemas[`${SchemaNames[Of]}Input`];

export type Catalog = Schemas["Catalog"];
export type Check = Schemas["Check"];
export type CheckResult = Schemas["CheckResult"];
export type Depth = Schemas["Depth"];
export type Diagnosis = Schemas["Diagnosis"];
export type Job = Stored<JobKind>;
export type JobStatus = Schemas["JobStatus"];
export type MappingReference = Schemas["MappingReference"];
export type MappingSide = Schemas["MappingSide"];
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
export type TableDescription = Schemas["Table"];
export type TableProgress = Schemas["TableProgress"];
export type Transfer = Schemas["Transfer"];
export type WarehouseReference = Schemas["WarehouseReference"];
