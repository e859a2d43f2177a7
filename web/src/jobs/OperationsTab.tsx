import { Group } from "@mantine/core";
import { api, bodyOf } from "../api/client";
import { useLiveQuery } from "../api/queries";
import type { TableJobKind, Operation } from "../api/types";
import { CursorTable } from "../ui/CursorTable";
import { ChoiceFilter, chosenFrom, TextFilter } from "../ui/Filters";
import { formatBytes, formatCount, formatDuration } from "../ui/format";
import { useCursor } from "../ui/Pager";
import { Panel } from "../ui/Panel";
import { StateBadge } from "../ui/StateBadge";
import { TextLink } from "../ui/TextLink";
import { Time } from "../ui/Time";
import { useUrlState } from "../ui/url";
import { OperationDetails } from "./OperationDetails";

const TYPES = ["CREATE", "COMMIT", "RENAME", "REPLACE", "DROP"] as const;
const STATUSES = ["running", "replicated", "failed", "interrupted", "unchanged", "skipped"] as const;

interface Props {
  kind: TableJobKind;
  id: string;
}

function Operations({ kind, id }: Props) {
  const url = useUrlState();
  const cursor = useCursor();
  const filters = {
    namespace: url.get("namespace"),
    table_name: url.get("table"),
    type: chosenFrom(TYPES, url.get("type")),
    status: chosenFrom(STATUSES, url.get("status")),
  };
  const params = { path: { id }, query: { ...filters, ...cursor.query } };
  const query = useLiveQuery(
    `operations of ${id}`,
    () => bodyOf(api.GET(`/api/v1/${kind}/{id}/operations`, { params })),
    params,
  );
  const linkOf = (operation: Operation) => url.linkTo({ operation: operation.id });
  return (
    <Panel>
      <Group gap="xs">
        <TextFilter label="Exact namespace" parameter="namespace" />
        <TextFilter label="Exact table" parameter="table" />
        <ChoiceFilter label="Type" parameter="type" choices={TYPES} />
        <ChoiceFilter label="Status" parameter="status" choices={STATUSES} />
      </Group>
      <CursorTable
        label="Operations"
        query={query}
        cursor={cursor}
        keyOf={(operation) => operation.id}
        linkOf={linkOf}
        empty={Object.values(filters).some(Boolean) ? "No operation matches." : "There are no operations yet."}
        columns={[
          { title: "Identifier", cell: (row) => <TextLink to={linkOf(row)}>#{row.id}</TextLink> },
          { title: "Namespace", cell: (row) => row.namespace },
          { title: "Table", kind: "message", cell: (row) => row.table_name },
          { title: "Type", cell: (row) => row.type },
          { title: "Status", cell: (row) => <StateBadge state={row.status} /> },
          { title: "Start", cell: (row) => <Time ms={row.start_ms} /> },
          { title: "End", cell: (row) => <Time ms={row.end_ms} dateKnownFrom={row.start_ms} /> },
          { title: "Data files", kind: "number", cell: (row) => formatCount(row.files) },
          { title: "Total data", kind: "number", cell: (row) => formatBytes(row.bytes) },
          {
            title: "Duration",
            kind: "number",
            cell: (row) => (row.end_ms ? formatDuration(row.duration_ms) : "–"),
          },
        ]}
      />
    </Panel>
  );
}

export function OperationsTab(props: Props) {
  const operation = Number(useUrlState().get("operation"));
  return operation ? <OperationDetails id={operation} /> : <Operations {...props} />;
}
