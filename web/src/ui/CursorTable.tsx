import type { UseQueryResult } from "@tanstack/react-query";
import type { ComponentProps, ReactNode } from "react";
import { DataTable } from "./DataTable";
import { Loaded } from "./Loaded";
import { CursorPager, type useCursor } from "./Pager";

interface Props<Row> extends Omit<ComponentProps<typeof DataTable<Row>>, "rows"> {
  query: UseQueryResult<{ items: Row[]; next: number | null }>;
  cursor: ReturnType<typeof useCursor>;
  chartsOf?: (rows: Row[]) => ReactNode;
}

/** A table of history, which the service gives a page at a time. */
export function CursorTable<Row>({ query, cursor, chartsOf, ...table }: Props<Row>) {
  return (
    <Loaded query={query}>
      {({ items, next }) => (
        <>
          {items.length > 0 && chartsOf?.(items)}
          <DataTable {...table} rows={items} />
          <CursorPager cursor={cursor} next={next} />
        </>
      )}
    </Loaded>
  );
}
