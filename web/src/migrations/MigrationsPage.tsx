import { JobsPage } from "../jobs/JobsPage";
import type { JobList } from "../jobs/JobsTable";
import { ROUTE_COLUMNS } from "../jobs/routeColumns";
import { MigrationForm } from "./MigrationForm";

export const MIGRATIONS: JobList<"migrations"> = { kind: "migrations", columns: ROUTE_COLUMNS };

export function MigrationsPage() {
  return (
    <JobsPage
      list={MIGRATIONS}
      description="Jobs that turn Hive tables into Iceberg tables, while Hive stays in use."
      form={MigrationForm}
    />
  );
}
