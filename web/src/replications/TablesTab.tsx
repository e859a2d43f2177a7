import { Group, Progress, Stack, Text } from "@mantine/core";
import { api, bodyOf } from "../api/client";
import { useLiveQuery } from "../api/queries";
import type { Replication, TableProgress } from "../api/types";
import { startJob } from "../jobs/jobs";
import { useHasRole } from "../session/session";
import { ConfirmButton } from "../ui/ConfirmButton";
import { DataTable } from "../ui/DataTable";
import { ChoiceFilter, chosenFrom, TextFilter } from "../ui/Filters";
import { formatBytes, formatLag } from "../ui/format";
import { Loaded } from "../ui/Loaded";
import { NumberedPager, PAGE_SIZE } from "../ui/Pager";
import { Panel } from "../ui/Panel";
import { StateBadge } from "../ui/StateBadge";
import { Time } from "../ui/Time";
import { useUrlState } from "../ui/url";
import { TableCounts } from "./TableCounts";

const STATES = ["failing", "waiting", "copying", "current", "dropped", "skipped"] as const;

function Details({ jobId, table }: { jobId: string; table: TableProgress }) {
  const mayOverwrite = useHasRole("operator") && table.error.includes("--overwrite");
  return (
    <Stack gap={4} align="flex-start" maw={720}>
      {table.planned_bytes > 0 && (
        <Group gap="xs">
          <Progress w={120} aria-label="Copied" value={(100 * table.done_bytes) / table.planned_bytes} />
          {formatBytes(table.done_bytes)} of {formatBytes(table.planned_bytes)}
        </Group>
      )}
      {table.error && (
        <Text size="xs" c="var(--mantine-color-error)">
          {table.error}
        </Text>
      )}
      {table.state === "dropped" && <div>Dropped at the source, and kept on the target.</div>}
      {table.deletion_held && <div>A mass deletion is waiting to be confirmed.</div>}
      {table.warnings.map((warning, index) => (
        <div key={index}>{warning}</div>
      ))}
      {mayOverwrite && (
        <ConfirmButton
          verb="Overwrite"
          subject={table.table}
          consequence="The job starts again and replaces this table on the target. What it displaces is kept as a full copy."
          action={() => startJob("replications", jobId, { overwrite: [table.table] })}
        />
      )}
    </Stack>
  );
}

export function TablesTab({ job }: { job: Replication }) {
  const url = useUrlState();
  const page = Number(url.get("page")) || 1;
  const filters = { search: url.get("search"), state: chosenFrom(STATES, url.get("state")) };
  const params = { path: { id: job.id }, query: { ...filters, offset: (page - 1) * PAGE_SIZE, limit: PAGE_SIZE } };
  const query = useLiveQuery(
    `tables of ${job.id}`,
    () => bodyOf(api.GET("/api/v1/replications/{id}/tables", { params })),
    params,
  );
  return (
    <Panel>
      <Group gap="xs">
        <TextFilter label="Filter tables" parameter="search" resets="page" />
        <ChoiceFilter label="State" parameter="state" resets="page" choices={STATES} />
        <Text size="sm" ml="auto">
          Tables: <TableCounts {...job.status} />
        </Text>
      </Group>
      <Loaded query={query}>
        {({ items, total }) => (
          <>
            <DataTable
              label="Tables"
              rows={items}
              keyOf={({ table }) => table}
              empty={
                filters.search || filters.state ? "No table matches." : "Tables appear here as the job finds them."
              }
              columns={[
                { title: "Table", kind: "message", width: "30%", cell: ({ table }) => table },
                { title: "State", width: 110, cell: ({ state }) => <StateBadge state={state} /> },
                { title: "Lag", width: 110, cell: (table) => formatLag(table.lag_ms) },
                { title: "Recovery point", width: 170, cell: (table) => <Time ms={table.recovery_point_ms} /> },
                { title: "Details", kind: "message", cell: (table) => <Details jobId={job.id} table={table} /> },
              ]}
            />
            <NumberedPager page={page} pageSize={PAGE_SIZE} total={total} onChange={(page) => url.go({ page })} />
          </>
        )}
      </Loaded>
    </Panel>
  );
}
