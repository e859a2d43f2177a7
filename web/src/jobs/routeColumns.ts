import type { Migration, Replication } from "../api/types";
import type { Column } from "../ui/DataTable";
import { RECOVERY_POINT, TABLES_AND_LAG } from "./JobsTable";
import { MODES } from "./labels";

export const ROUTE_COLUMNS: Column<Replication | Migration>[] = [
  { title: "Source → target", cell: (job) => `${job.source} → ${job.target}` },
  { title: "Mode", cell: (job) => MODES[job.mode ?? "one-time"] },
  ...TABLES_AND_LAG,
  RECOVERY_POINT,
];
