import { api, bodyOf } from "../api/client";
import { useCatalogQuery } from "../api/queries";
import type { TableHistory } from "../api/types";
import { countOf, formatCount } from "../ui/format";
import type { RestorableJob } from "./restore";

/** Of the tables that the scopes select, or of all without one. */
export function useHistory({ kind, id, source }: RestorableJob, scopes: string[]) {
  const read = (signal: AbortSignal, scope?: string) =>
    bodyOf(api.GET(`/api/v1/${kind}/{id}/history`, { params: { path: { id }, query: { scope } }, signal }));
  return useCatalogQuery([id, "history", source, scopes], async (signal) => {
    const parts = await Promise.all(scopes.length > 0 ? scopes.map((scope) => read(signal, scope)) : [read(signal)]);
    const tables = new Map(parts.flatMap(({ tables }) => tables).map((history) => [history.table, history]));
    return { tables: [...tables.values()], graceMs: parts[0]?.grace_ms ?? 0 };
  });
}

/** A stretch of a table's past: a state, or a gap. */
export type Period = Omit<TableHistory["states"][number], "kind"> & {
  kind: TableHistory["states"][number]["kind"] | "gap";
};

/** Oldest first. */
export function periodsOf({ states, gaps }: TableHistory): Period[] {
  const asPeriods = gaps.map((gap) => ({ ...gap, kind: "gap" as const, rows: null, snapshot_id: null }));
  return [...states, ...asPeriods].toSorted((a, b) => a.from_ms - b.from_ms);
}

export function periodAt(periods: Period[], ms: number) {
  const period = periods.findLast(({ from_ms }) => from_ms <= ms);
  return period && (period.until_ms === null || ms < period.until_ms) ? period : undefined;
}

export function describePeriod(period: Period | undefined) {
  if (!period) return "no state";
  if (period.kind === "gap") return "a gap, which cannot be restored";
  if (period.rows !== null) return countOf(period.rows, "row") + (period.kind === "last-seen" ? " when last seen" : "");
  return period.snapshot_id ? "an unknown number of rows" : "no rows";
}

/** Each time at which one of the tables changed, oldest first. */
export function momentsOf(tables: Period[][]) {
  const times = tables.flat().flatMap(({ from_ms, until_ms }) => (until_ms === null ? [from_ms] : [from_ms, until_ms]));
  return [...new Set(times)].toSorted((a, b) => a - b);
}

interface Drop {
  table: string;
  ms: number;
  /** The last restorable moment before it. */
  beforeMs: number;
  /** Follows the table's name. */
  what: string;
}

/** Where a table lost more than half of its rows, as for a loss alert, or left the source. Newest first. */
export function dropsOf({ table, states, gaps }: TableHistory) {
  const drops = states.flatMap(({ rows, until_ms }, index): Drop[] => {
    if (until_ms === null) return [];
    const next = states[index + 1];
    const drop = { table, beforeMs: until_ms - 1 };
    if (!next)
      return gaps.some(({ from_ms }) => from_ms >= until_ms) ? [] : [{ ...drop, ms: until_ms, what: "was dropped" }];
    if (next.kind === "last-seen" && next.until_ms === null)
      return [{ ...drop, ms: next.from_ms, what: "was last seen in the source" }];
    const rowsLeft = next.snapshot_id === null ? 0 : next.rows;
    if (rows === null || rowsLeft === null || rows <= 2 * rowsLeft) return [];
    return [{ ...drop, ms: next.from_ms, what: `went from ${countOf(rows, "row")} to ${formatCount(rowsLeft)}` }];
  });
  return drops.toReversed();
}

/** The latest drops lead, since they are what someone has come for; then the latest commits. */
export function droppedFirst(tables: TableHistory[]) {
  const lastDrops = new Map(tables.map((table) => [table, dropsOf(table)[0]?.ms ?? 0]));
  const lastCommit = ({ states }: TableHistory) => states.at(-1)?.from_ms ?? 0;
  return tables.toSorted((a, b) => (lastDrops.get(b) ?? 0) - (lastDrops.get(a) ?? 0) || lastCommit(b) - lastCommit(a));
}
