import { scopeFacts } from "../jobs/jobs";
import { JobsPage } from "../jobs/JobsPage";
import type { JobList } from "../jobs/JobsTable";
import { Time } from "../ui/Time";
import { MonitorForm } from "./MonitorForm";

const MONITORS: JobList<"monitors"> = {
  kind: "monitors",
  columns: [
    { title: "Source", cell: (job) => job.source },
    { title: "Includes", cell: (job) => scopeFacts(job).Includes },
    { title: "Last poll", kind: "number", cell: (job) => <Time ms={job.status.polled_ms} /> },
  ],
};

export function MonitorsPage() {
  return (
    <JobsPage
      list={MONITORS}
      description="Jobs that record how a catalog's tables change, and copy nothing."
      form={MonitorForm}
    />
  );
}
