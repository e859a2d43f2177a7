import { Text } from "@mantine/core";
import { api, bodyOf } from "../api/client";
import { useCatalogQuery } from "../api/queries";
import type { components } from "../api/schema";
import { textOf } from "../fields/values";
import { DataTable } from "../ui/DataTable";
import { countOf } from "../ui/format";
import { Loaded } from "../ui/Loaded";

/** The namespace is apart from the name, which may hold dots. */
export interface TablePlace {
  catalog: string;
  namespace: string;
  name: string;
}

const MOST_ROWS = 100;

/** A long beyond 2^53 would be rounded as a JavaScript number, so it keeps its digits as text. */
function keepLongs(_key: string, value: unknown, context?: { source?: string }) {
  return Number.isInteger(value) && !Number.isSafeInteger(value) ? (context?.source ?? value) : value;
}

async function readRows({ catalog, namespace, name }: TablePlace, signal: AbortSignal) {
  const params = { path: { id: catalog, table: name }, query: { namespace, limit: MOST_ROWS } };
  const text = await bodyOf(api.GET("/api/v1/catalogs/{id}/tables/{table}/rows", { params, signal, parseAs: "text" }));
  return JSON.parse(text, keepLongs) as components["schemas"]["Rows"];
}

function Cell({ value }: { value: unknown }) {
  const text = textOf(value);
  return (
    <Text inherit truncate maw={420} title={text} {...(value === null && { c: "dimmed", fs: "italic" })}>
      {text}
    </Text>
  );
}

export function Rows(place: TablePlace) {
  const query = useCatalogQuery(["rows", place], (signal) => readRows(place, signal));
  return (
    <Loaded query={query}>
      {({ columns, rows }) => (
        <>
          <Text size="xs" c="dimmed">
            {rows.length === MOST_ROWS && "The first "}
            {countOf(rows.length, "row")} of the current snapshot
          </Text>
          <DataTable
            label="Rows"
            maxHeight="max(100vh - 440px, 240px)"
            rows={rows}
            empty="The table has no rows."
            columns={columns.map((title, index) => ({ title, cell: (row: unknown[]) => <Cell value={row[index]} /> }))}
          />
        </>
      )}
    </Loaded>
  );
}
