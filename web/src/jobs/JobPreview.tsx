import { Button, Group, Text } from "@mantine/core";
import type { Preview } from "../api/types";
import { useTrial } from "../objects/useTrial";
import { DataTable } from "../ui/DataTable";
import { Facts } from "../ui/Facts";
import { formatBytes, formatCount, sum } from "../ui/format";
import { Problem } from "../ui/Problem";
import { StateBadge } from "../ui/StateBadge";
import { Warnings } from "../ui/Warnings";

// The API has no field for the path: only its message names it.
const UNMAPPED = /no mapping covers (.+?); add a mapping/;

const WORST_FIRST = ["failed", "skipped", "replicated", "unchanged"];

function Plan({ tables, warnings, pageSize }: Preview & { pageSize: number }) {
  const count = (status: string) => formatCount(tables.filter((table) => table.status === status).length);
  const unmapped = tables.flatMap(({ error }) => UNMAPPED.exec(error ?? "")?.[1] ?? []);
  return (
    <>
      <Facts
        facts={{
          Tables: formatCount(tables.length),
          "New files": formatCount(sum(tables, (table) => table.files_copied)),
          "Their size": formatBytes(sum(tables, (table) => table.bytes_copied)),
          "Would fail": count("failed"),
          Skipped: count("skipped"),
          "Unmapped paths": formatCount(unmapped.length),
        }}
      />
      <Warnings warnings={warnings} />
      <DataTable
        label="Preview"
        rows={tables.toSorted((a, b) => WORST_FIRST.indexOf(a.status) - WORST_FIRST.indexOf(b.status))}
        pageSize={pageSize}
        empty="The scopes select no table."
        columns={[
          { title: "Table", kind: "message", width: "28%", cell: ({ table }) => table },
          { title: "Plan", cell: ({ status }) => <StateBadge state={PLANS[status]} /> },
          { title: "Bytes", kind: "number", cell: (table) => formatBytes(table.bytes_copied) },
          { title: "Problem", kind: "message", cell: ({ error, warnings }) => problemOf(error) ?? warnings.join("\n") },
        ]}
      />
    </>
  );
}

const PLANS = { replicated: "ready", unchanged: "unchanged", skipped: "skipped", failed: "failing" };

function problemOf(error: string | null) {
  const path = UNMAPPED.exec(error ?? "")?.[1];
  return path ? `No mapping covers ${path}` : error;
}

interface Props<Draft> {
  label: string;
  hint: string;
  draft: Draft;
  isComplete: boolean;
  preview: (draft: Draft) => Promise<Preview>;
  pageSize?: number;
}

/** What a job would do, on request. */
export function JobPreview<Draft>({ label, hint, draft, isComplete, preview, pageSize = 5 }: Props<Draft>) {
  const { run, isPending, outcome, error } = useTrial(draft, preview);
  return (
    <>
      <Group>
        <Button variant="default" disabled={!isComplete} loading={isPending} onClick={run}>
          {label}
        </Button>
        <Text size="sm" c="dimmed">
          {hint} It writes nothing.
        </Text>
      </Group>
      <Problem title={`Cannot ${label.toLowerCase()}`} error={error} />
      {outcome && <Plan {...outcome} pageSize={pageSize} />}
    </>
  );
}
