import { Button, Group, Text } from "@mantine/core";
import { useMemo, type KeyboardEvent, type MouseEvent } from "react";
import type { TableHistory } from "../api/types";
import { capitalized, formatExactTime, formatTime } from "../ui/format";
import { describePeriod, dropsOf, momentsOf, periodAt, periodsOf, type Period } from "./history";
import "./timeline.css";

const MOST_COLUMNS = 40;

interface LaneProps {
  table: string;
  periods: Period[];
  dropTimes: Set<number>;
  shown: number[];
  chosenMs: number;
  chosenColumn: number;
}

function Lane({ table, periods, dropTimes, shown, chosenMs, chosenColumn }: LaneProps) {
  const columns = shown.map((ms) => ({ ms, period: periodAt(periods, ms) }));
  const mostRows = Math.max(1, ...columns.map(({ period }) => period?.rows ?? 0));
  return (
    <div>
      <div className="timeline-label">
        <span title={table}>{table}</span>
        <b>{capitalized(describePeriod(periodAt(periods, chosenMs)))}</b>
      </div>
      <div className="timeline-lane">
        {columns.map(({ ms, period }, column) => (
          <div
            key={ms}
            title={`${formatExactTime(ms)}: ${describePeriod(period)}`}
            data-kind={period?.kind}
            data-commit={period?.from_ms === ms || undefined}
            data-drop={dropTimes.has(ms) || undefined}
            data-chosen={column === chosenColumn || undefined}
          >
            {period && period.kind !== "gap" && <i style={{ height: `${(100 * (period.rows ?? 0)) / mostRows}%` }} />}
          </div>
        ))}
      </div>
    </div>
  );
}

interface Props {
  tables: TableHistory[];
  /** Without one, the last replicated state is chosen. */
  ms: number | undefined;
  onChange: (ms: number) => void;
}

/** Commits are evenly spaced: by the clock, the two seconds that matter would be a sliver of the week. */
export function Timeline({ tables, ms, onChange }: Props) {
  const { lanes, moments, lastStateMs } = useMemo(() => {
    const lanes = tables.map((history) => ({
      table: history.table,
      periods: periodsOf(history),
      dropTimes: new Set(dropsOf(history).map((drop) => drop.ms)),
    }));
    const lastStateMs = Math.max(...tables.map(({ states }) => states.at(-1)?.from_ms ?? 0));
    return { lanes, moments: momentsOf(lanes.map(({ periods }) => periods)), lastStateMs };
  }, [tables]);
  if (moments.length === 0) return null;

  const chosenMs = ms ?? lastStateMs;
  const last = moments.length - 1;
  const index = moments.findLastIndex((moment) => moment <= chosenMs);
  // Pages count back from the present, and the oldest is filled up.
  const page = Math.floor((last - Math.max(index, 0)) / MOST_COLUMNS);
  const start = Math.max(0, moments.length - (page + 1) * MOST_COLUMNS);
  const shown = moments.slice(start, start + MOST_COLUMNS);
  const choose = (wanted: number) => onChange(moments[Math.min(Math.max(wanted, 0), last)] ?? chosenMs);

  function step(event: KeyboardEvent) {
    const wanted = {
      ArrowLeft: index - 1,
      ArrowDown: index - 1,
      ArrowRight: index + 1,
      ArrowUp: index + 1,
      PageDown: index - MOST_COLUMNS,
      PageUp: index + MOST_COLUMNS,
      Home: 0,
      End: last,
    }[event.key];
    if (wanted === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    choose(wanted);
  }
  function point({ clientX, currentTarget }: MouseEvent) {
    const { left, width } = currentTarget.getBoundingClientRect();
    choose(start + Math.min(Math.floor(((clientX - left) / width) * shown.length), shown.length - 1));
  }
  const states = lanes.map(({ table, periods }) => `${table} has ${describePeriod(periodAt(periods, chosenMs))}`);

  return (
    <div>
      <div
        className="timeline"
        role="slider"
        tabIndex={0}
        aria-label="Timeline"
        aria-valuemin={0}
        aria-valuemax={last}
        aria-valuenow={Math.max(index, 0)}
        aria-valuetext={`${formatExactTime(chosenMs)}: ${states.join(", ")}`}
        onKeyDown={step}
        onClick={point}
      >
        {lanes.map((lane) => (
          <Lane key={lane.table} {...lane} shown={shown} chosenMs={chosenMs} chosenColumn={index - start} />
        ))}
      </div>
      <Group justify="space-between" wrap="nowrap" fz="xs" c="dimmed" mt={4}>
        <span>{formatTime(shown[0] ?? 0)}</span>
        <Text inherit fw={600} c="var(--mantine-color-text)" visibleFrom="xs">
          {ms ? `Chosen: ${formatExactTime(ms)}` : "Chosen: the last replicated state"}
        </Text>
        <span>{start + shown.length > last ? "Now" : formatTime(moments[start + shown.length] ?? 0)}</span>
      </Group>
      <Group gap="xs" mt="xs">
        <Button variant="default" size="compact-xs" disabled={index <= 0} onClick={() => choose(index - 1)}>
          Previous commit
        </Button>
        <Button variant="default" size="compact-xs" disabled={index >= last} onClick={() => choose(index + 1)}>
          Next commit
        </Button>
        {moments.length > MOST_COLUMNS && (
          <>
            <Button variant="default" size="compact-xs" disabled={start === 0} onClick={() => choose(start - 1)}>
              Earlier
            </Button>
            <Button
              variant="default"
              size="compact-xs"
              disabled={page === 0}
              onClick={() => choose(index + MOST_COLUMNS)}
            >
              Later
            </Button>
          </>
        )}
        <Text size="xs" c="dimmed" ml="auto" className="timeline-legend">
          <span>Rows after each commit</span>
          <span data-drop>Sudden drop</span>
          <span data-kind="gap">Gap</span>
        </Text>
      </Group>
    </div>
  );
}
