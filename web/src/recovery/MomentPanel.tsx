import { Button, SimpleGrid, Text, TextInput } from "@mantine/core";
import { useMemo } from "react";
import type { TableHistory } from "../api/types";
import { Folded } from "../ui/Folded";
import { countOf } from "../ui/format";
import { Loaded } from "../ui/Loaded";
import { Panel } from "../ui/Panel";
import { Problem } from "../ui/Problem";
import { RefreshButton } from "../ui/RefreshButton";
import { Time } from "../ui/Time";
import { useUrlState } from "../ui/url";
import { Warnings } from "../ui/Warnings";
import { droppedFirst, dropsOf, useHistory } from "./history";
import { StatesTable } from "./HistoryTables";
import { isOneTable } from "./renaming";
import { exactTime, parseTime, type RestorableJob } from "./restore";
import { TimeInput } from "./TimeInput";
import { Timeline } from "./Timeline";

const MOST_LANES = 5;
const MOST_DROPS = 50;

export const MOMENT_INPUT = "restore-moment";

function Past({ tables }: { tables: TableHistory[] }) {
  const url = useUrlState();
  const lanes = useMemo(() => droppedFirst(tables.filter(({ error }) => !error)).slice(0, MOST_LANES), [tables]);
  const drops = useMemo(() => tables.flatMap(dropsOf).toSorted((a, b) => b.ms - a.ms), [tables]);
  const errors = tables.filter(({ error }) => error).map(({ table, error }) => `${table}: ${error}`);
  const [only] = tables.length === 1 ? lanes : [];
  const snapshot = url.get("snapshot").trim();
  const ms = snapshot
    ? only?.states.find(({ snapshot_id }) => snapshot_id === snapshot)?.from_ms
    : parseTime(url.get("at"));

  const lines = drops.slice(0, MOST_DROPS).map(({ table, ms, beforeMs, what }) => (
    <div key={`${table} ${ms}`} className="line-with-action">
      <span className="message">
        <Time ms={ms} />: {table} {what}.
      </span>
      <Button
        variant="light"
        color="red"
        size="compact-xs"
        onClick={() =>
          url.replace({ at: exactTime(beforeMs), snapshot: null, overwrite: url.get("as") ? null : "yes" })
        }
      >
        Just before this drop
      </Button>
    </div>
  ));
  if (tables.length === 0)
    return <Problem color="yellow" title="No history" error="The target has no replica of such a table." />;
  return (
    <>
      <Problem color="yellow" title="No history" error={errors.slice(0, MOST_LANES).join("\n")} />
      <Warnings warnings={tables.flatMap(({ table, warnings }) => warnings.map((warning) => `${table}: ${warning}`))} />
      {lines.length > 0 && (
        <div>
          <Folded lines={lines} />
        </div>
      )}
      <Timeline tables={lanes} ms={ms} onChange={(ms) => url.replace({ at: exactTime(ms), snapshot: null })} />
      {tables.length - errors.length > lanes.length && (
        <Text size="xs" c="dimmed">
          The timeline shows {lanes.length} of {countOf(tables.length, "table")}, those with the latest drops first.
        </Text>
      )}
      {only && (
        <details>
          <summary>Every state, as a list</summary>
          <StatesTable key={only.table} {...only} />
        </details>
      )}
    </>
  );
}

export function MomentPanel({ job, scopes }: { job: RestorableJob; scopes: string[] }) {
  const url = useUrlState();
  return (
    <Panel title="2. Choose a moment" actions={<RefreshButton label="Read the history again" />}>
      <Loaded query={useHistory(job, scopes)}>{({ tables }) => <Past tables={tables} />}</Loaded>
      <SimpleGrid cols={{ base: 1, sm: 2 }} style={{ alignItems: "end" }}>
        <TimeInput
          id={MOMENT_INPUT}
          placeholder={url.get("snapshot") ? "The snapshot's" : "The last replicated state"}
          value={url.get("at")}
          onChange={(at) => url.replace({ at, snapshot: null })}
        />
        {isOneTable(scopes) && (
          <TextInput
            label="Or a snapshot"
            description="Its identifier, even if it has expired."
            value={url.get("snapshot")}
            onChange={(event) => url.replace({ snapshot: event.target.value, at: null })}
          />
        )}
      </SimpleGrid>
    </Panel>
  );
}
