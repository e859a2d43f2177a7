import type { Replication } from "../api/types";
import { DataTable } from "../ui/DataTable";
import { formatLag } from "../ui/format";
import { StateBadge } from "../ui/StateBadge";
import { TextLink } from "../ui/TextLink";
import { Time } from "../ui/Time";
import { MODES } from "./labels";
import { TableCounts } from "./TableCounts";

const linkOf = (job: Replication) => `/replications/${job.id}`;

export function ReplicationsTable({ replications }: { replications: Replication[] }) {
  return (
    <DataTable
      label="Replications"
      rows={replications}
      keyOf={(job) => job.id}
      linkOf={linkOf}
      empty="There are no replications yet."
      columns={[
        { title: "Name", cell: (job) => <TextLink to={linkOf(job)}>{job.name}</TextLink> },
        { title: "Status", cell: (job) => <StateBadge state={job.status.state} /> },
        { title: "Source → target", cell: (job) => `${job.source} → ${job.target}` },
        { title: "Mode", cell: (job) => MODES[job.mode ?? "one-time"] },
        { title: "Tables", cell: (job) => <TableCounts {...job.status} /> },
        { title: "Lag", kind: "number", cell: (job) => formatLag(job.status.lag_ms) },
        { title: "Recovery point", kind: "number", cell: (job) => <Time ms={job.status.recovery_point_ms} /> },
      ]}
    />
  );
}
