import type { ReactNode } from "react";
import { useLiveQuery } from "../api/queries";
import { CursorTable } from "../ui/CursorTable";
import type { Column } from "../ui/DataTable";
import { useCursor } from "../ui/Pager";
import { StateBadge } from "../ui/StateBadge";
import { TextLink } from "../ui/TextLink";
import { Time } from "../ui/Time";
import type { Action, RestoreAction, SwitchAction } from "./actions";

interface Props<Of> {
  label: string;
  job: string;
  read: (page: { before?: number; limit: number }) => Promise<{ items: Action[]; next: number | null }>;
  linkOf: (action: Of) => string;
  stateOf: (action: Of) => string;
  columns: Column<Of>[];
  empty: ReactNode;
}

export function ActionsTable<Of extends RestoreAction | SwitchAction>(props: Props<Of>) {
  const { label, job, read, linkOf, stateOf, columns, empty } = props;
  const cursor = useCursor();
  const page = { ...cursor.query, limit: 10 };
  const query = useLiveQuery(
    `${label} of ${job}`,
    () => read(page) as Promise<{ items: Of[]; next: number | null }>,
    page,
  );
  return (
    <CursorTable
      label={label}
      query={query}
      cursor={cursor}
      keyOf={({ id }) => id}
      linkOf={linkOf}
      empty={empty}
      columns={[
        { title: "Report", cell: (action) => <TextLink to={linkOf(action)}>#{action.id}</TextLink> },
        { title: "Result", cell: (action) => <StateBadge state={stateOf(action)} /> },
        ...columns,
        { title: "By", cell: ({ actor }) => actor },
        { title: "Start", cell: ({ start_ms }) => <Time ms={start_ms} /> },
      ]}
    />
  );
}
