import type { components, paths } from "./schema";

type Schemas = components["schemas"];

type JsonOf<Body> = Body extends { content: { "application/json": infer Json } } ? Json : never;
type StoredByKind = { [Of in Kind]: JsonOf<paths[`/api/v1/${Of}/{id}`]["get"]["responses"][200]> };
type DraftByKind = { [Of in Kind]: JsonOf<paths[`/api/v1/${Of}`]["post"]["requestBody"]> };
type KindWithField<Field> = { [Of in JobKind]: Field extends keyof Stored<Of> ? Of : never }[JobKind];

export type Kind = Schemas["Kind"];
export type JobKind = Schemas["JobKind"];
export type Stored<Of extends Kind> = StoredByKind[Of];
export type Draft<Of extends Kind> = DraftByKind[Of];
/** The jobs that write tables, and so have operations and checks. */
export type TableJobKind = { [Of in JobKind]: `/api/v1/${Of}/{id}/tables` extends keyof paths ? Of : never }[JobKind];
/** The jobs that choose a catalog's tables with scopes. */
export type ScopedKind = KindWithField<"include">;
/** The jobs between two catalogs. */
export type MappedKind = TableJobKind & ScopedKind & KindWithField<"mappings">;
/** The jobs that go one way, from a source to a target. */
export type RouteJob = Schemas["Replication"] | Migration | Extract;
/** The jobs that keep replicas, with their past states. */
export type RestorableKind = {
  [Of in JobKind]: `/api/v1/${Of}/{id}/restore` extends keyof paths ? Of : never;
}[JobKind];

export type Catalog = Schemas["Catalog"];
export type Check = Schemas["Check"];
export type CheckOptions = Schemas["CheckOptions"];
export type CheckResult = Schemas["CheckResult"];
export type CutOverOptions = Schemas["CutOverOptions"];
export type Depth = Schemas["Depth"];
export type Diagnosis = Schemas["Diagnosis"];
export type DisplacedTable = Schemas["DisplacedTable"];
export type Extract = Schemas["Extract"];
export type FailoverGroup = Schemas["FailoverGroup"];
export type FsckOptions = Schemas["FsckOptions"];
export type FsckResult = Schemas["FsckResult"];
export type GroupStatus = Schemas["GroupStatus"];
export type Job = Stored<JobKind>;
export type JobStatus = Schemas["JobStatus"];
export type MappingReference = Schemas["MappingReference"];
export type MappingSide = Schemas["MappingSide"];
export type Migration = Schemas["Migration"];
export type MonitorEvent = Schemas["MonitorEvent"];
export type MovedTable = Schemas["MovedTable"];
export type MoveOptions = Schemas["MoveOptions"];
export type Operation = Schemas["Operation"];
export type Preview = Schemas["Preview"];
export type Properties = Schemas["Properties"];
export type RebuildOptions = Schemas["RebuildOptions"];
export type RebuildResults = Schemas["RebuildResults"];
export type RebuiltTable = Schemas["RebuiltTable"];
export type RestoredTable = Schemas["RestoredTable"];
export type RestoreOptions = Schemas["RestoreOptions"];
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
export type TableHistory = Schemas["TableHistory"];
export type TableProgress = Schemas["TableProgress"];
export type TableReport = Schemas["TableReport"];
export type Transfer = Schemas["Transfer"];
export type UncoveredTables = Schemas["UncoveredTables"];
export type WarehouseReference = Schemas["WarehouseReference"];
