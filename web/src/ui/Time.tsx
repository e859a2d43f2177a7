import { formatClock, formatTime } from "./format";

const dayOf = (ms: number) => new Date(ms).toDateString();

/** Local time, with UTC on hover. The API gives 0 or null for a time that has not come. */
export function Time({ ms, dateKnownFrom }: { ms: number | null; dateKnownFrom?: number }) {
  if (!ms) return "–";
  const utc = new Date(ms).toISOString();
  return (
    <time dateTime={utc} title={utc}>
      {dateKnownFrom && dayOf(dateKnownFrom) === dayOf(ms) ? formatClock(ms) : formatTime(ms)}
    </time>
  );
}
