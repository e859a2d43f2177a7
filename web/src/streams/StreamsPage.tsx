import { JobsPage } from "../jobs/JobsPage";
import { TABLES_AND_LAG, type JobList } from "../jobs/JobsTable";
import { retainedWalLabel, sourceLabel } from "./labels";
import { StreamForm } from "./StreamForm";

export const STREAMS: JobList<"streams"> = {
  kind: "streams",
  columns: [
    { title: "Source → target", kind: "message", cell: (job) => `${sourceLabel(job)} → ${job.target}` },
    ...TABLES_AND_LAG,
    { title: "Retained WAL", kind: "number", cell: retainedWalLabel },
  ],
};

export function StreamsPage() {
  return (
    <JobsPage
      list={STREAMS}
      description="Jobs that keep Iceberg tables equal to PostgreSQL tables."
      form={StreamForm}
    />
  );
}
