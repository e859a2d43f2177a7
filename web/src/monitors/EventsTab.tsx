import { Group } from "@mantine/core";
import { api, bodyOf } from "../api/client";
import { useLiveQuery } from "../api/queries";
import { CursorTable } from "../ui/CursorTable";
import { TextFilter } from "../ui/Filters";
import { formatBytes, formatCount } from "../ui/format";
import { useCursor } from "../ui/Pager";
import { Panel } from "../ui/Panel";
import { Time } from "../ui/Time";
import { useUrlState } from "../ui/url";
import { EventCharts } from "./EventCharts";

function change(added: number, deleted: number, format = formatCount) {
  return [added && `+${format(added)}`, deleted && `−${format(deleted)}`].filter(Boolean).join(" / ") || "–";
}

export function EventsTab({ id }: { id: string }) {
  const url = useUrlState();
  const cursor = useCursor();
  const filters = { namespace: url.get("namespace"), table_name: url.get("table") };
  const params = { path: { id }, query: { ...filters, ...cursor.query } };
  const query = useLiveQuery(
    `events of ${id}`,
    () => bodyOf(api.GET("/api/v1/monitors/{id}/events", { params })),
    params,
  );
  return (
    <Panel>
      <Group gap="xs">
        <TextFilter label="Exact namespace" parameter="namespace" />
        <TextFilter label="Exact table" parameter="table" />
      </Group>
      <CursorTable
        label="Events"
        query={query}
        cursor={cursor}
        chartsOf={(items) => <EventCharts events={items} />}
        keyOf={(event) => event.id}
        empty={Object.values(filters).some(Boolean) ? "No event matches." : "No commit has been seen yet."}
        columns={[
          { title: "Time", cell: (event) => <Time ms={event.time_ms} /> },
          { title: "Table", kind: "message", cell: (event) => `${event.namespace}.${event.table_name}` },
          { title: "Change", cell: (event) => event.operation },
          { title: "Snapshot", cell: (event) => event.snapshot },
          {
            title: "Records",
            kind: "number",
            cell: (event) => change(event.added_records, event.deleted_records),
          },
          {
            title: "Data files",
            kind: "number",
            cell: (event) => change(event.added_files, event.deleted_files),
          },
          {
            title: "Bytes",
            kind: "number",
            cell: (event) => change(event.added_bytes, event.deleted_bytes, formatBytes),
          },
        ]}
      />
    </Panel>
  );
}
