import { Card, SimpleGrid, Text } from "@mantine/core";
import type { Replication } from "../api/types";
import { countOf, formatCount, formatDuration, formatTime, sum } from "../ui/format";

interface FigureProps {
  label: string;
  value: string;
  note: string;
  isAlarming?: boolean;
}

function Figure({ label, value, note, isAlarming }: FigureProps) {
  return (
    <Card role="group" aria-label={label}>
      <Text size="sm" c="dimmed">
        {label}
      </Text>
      <Text fz={26} fw={650} lh={1.3} c={isAlarming ? "var(--mantine-color-error)" : undefined}>
        {value}
      </Text>
      <Text size="xs" c="dimmed">
        {note}
      </Text>
    </Card>
  );
}

function worstRecoveryPoint(replications: Replication[], nowMs: number) {
  const [worst] = replications
    .filter(({ status: { tables } }) => tables.current + tables.waiting + tables.copying + tables.failing > 0)
    .map(({ name, status }) => ({ name, ms: status.recovery_point_ms ?? 0 }))
    .toSorted((a, b) => a.ms - b.ms);
  if (!worst) return { value: "None yet", note: "No table has been copied" };
  if (worst.ms === 0) return { value: "None yet", note: `${worst.name} has a table with no copy` };
  const ageMs = nowMs - worst.ms;
  return {
    value: ageMs < 1000 ? "Under 1 s ago" : `${formatDuration(ageMs)} ago`,
    note: `${formatTime(worst.ms)}, in ${worst.name}`,
  };
}

/** `nowMs` is the service's time, since the browser's clock may be off. */
export function Figures({ replications, nowMs }: { replications: Replication[]; nowMs: number }) {
  const total = (state: "current" | "waiting" | "copying" | "failing") =>
    sum(replications, (job) => job.status.tables[state]);
  // A continuous job that is not watching its source cannot vouch for its tables.
  const unwatched = sum(replications, ({ mode, status }) =>
    mode === "continuous" && (status.state !== "replicating" || status.poll_error) ? status.tables.current : 0,
  );
  return (
    <SimpleGrid cols={{ base: 2, md: 4 }}>
      <Figure label="Worst recovery point" {...worstRecoveryPoint(replications, nowMs)} />
      <Figure
        label="Tables current"
        value={formatCount(total("current") - unwatched)}
        note={`In ${countOf(replications.length, "replication")}`}
      />
      <Figure
        label="Tables behind"
        value={formatCount(total("waiting") + total("copying") + unwatched)}
        note={`${formatCount(total("copying"))} copying, ${formatCount(total("waiting"))} waiting${unwatched ? `, ${formatCount(unwatched)} not watched` : ""}`}
      />
      <Figure
        label="Tables failing"
        value={formatCount(total("failing"))}
        note={total("failing") > 0 ? "The other tables go on" : "No errors"}
        isAlarming={total("failing") > 0}
      />
    </SimpleGrid>
  );
}
