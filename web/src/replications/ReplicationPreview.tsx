import { Button, Group, Text } from "@mantine/core";
import { api, bodyOf } from "../api/client";
import type { components } from "../api/schema";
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

function Plan({ tables, warnings }: Preview) {
  const unmapped = tables.flatMap(({ error }) => UNMAPPED.exec(error ?? "")?.[1] ?? []);
  return (
    <>
      <Facts
        facts={{
          Tables: formatCount(tables.length),
          "Files to copy": formatCount(sum(tables, (table) => table.files_copied)),
          "Bytes to copy": formatBytes(sum(tables, (table) => table.bytes_copied)),
          "Would fail": formatCount(tables.filter((table) => table.status === "failed").length),
          "Unmapped paths": formatCount(unmapped.length),
        }}
      />
      <Warnings warnings={warnings} />
      <DataTable
        label="Preview"
        rows={tables.toSorted((a, b) => Number(b.status === "failed") - Number(a.status === "failed"))}
        pageSize={5}
        empty="The scopes select no table."
        columns={[
          { title: "Table", kind: "message", width: "38%", cell: ({ table }) => table },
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

export function ReplicationPreview({ draft }: { draft: components["schemas"]["ReplicationDraft"] }) {
  const preview = useTrial(draft, (body) => bodyOf(api.POST("/api/v1/tests/replication", { body })));
  const isComplete = draft.source && draft.target && draft.include.length > 0;
  return (
    <>
      <Group>
        <Button variant="default" disabled={!isComplete} loading={preview.isPending} onClick={preview.run}>
          Preview
        </Button>
        <Text size="sm" c="dimmed">
          Finds the tables, bytes and unmapped paths. It writes nothing.
        </Text>
      </Group>
      <Problem title="Cannot preview" error={preview.error} />
      {preview.outcome && <Plan {...preview.outcome} />}
    </>
  );
}
