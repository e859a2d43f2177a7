import { troublesOf } from "../failover/troubles";
import { countOf, formatDuration } from "../ui/format";
import type { Carrier } from "./carriers";

const TOLERATED_LAG_MS = 60_000;

export interface Concern {
  job: Carrier;
  isFault: boolean;
  text: string;
  /** The query of the job's page that shows more. */
  view?: string;
}

/** Whatever keeps a job from being called safe. */
export function concernsOf(job: Carrier): Concern[] {
  const { state, reason, tables, poll_error, last_check, lag_ms, recovery_point_ms, deletions_held } = job.status;
  const { group, warnings } = job.status;
  const concerns: Concern[] = [];
  const fault = (text: string, view?: string) => concerns.push({ job, isFault: true, text, view });
  const caution = (text: string, view?: string) => concerns.push({ job, isFault: false, text, view });

  if (tables.failing > 0) fault(`has ${countOf(tables.failing, "failing table")}`, "?state=failing");
  else if (state === "failed") fault(`failed: ${reason}`);
  if (poll_error) fault(`${group ? "cannot replicate" : "cannot read its source"}: ${poll_error}`);
  for (const { isFault, summary, view } of group ? troublesOf(group) : []) (isFault ? fault : caution)(summary, view);
  if (last_check?.status === "inconsistent") {
    fault(`had ${countOf(last_check.faulty_count, "faulty table")} at its last check`, "?tab=consistency");
  }
  if (last_check?.status === "failed") caution("could not finish its last check", "?tab=consistency");
  if (job.kind === "streams")
    warnings.filter((warning) => warning.startsWith("slot ")).forEach((text) => caution(`warns: ${text}`));
  if (deletions_held > 0) caution("waits for a mass deletion to be confirmed");

  if (state === "inactive") caution("has never been started");
  else if (state === "stopped") caution("is stopped");
  else if (state === "enforced") caution(`is paused by a limit: ${reason}`);
  else if (tables.failing > 0 || state === "failed" || poll_error) return concerns;
  else if (tables.current + tables.waiting + tables.copying === 0) caution("has found no table to copy");
  else if (recovery_point_ms === null) caution("has not finished its first copy");
  else if (lag_ms !== null && lag_ms > TOLERATED_LAG_MS) caution(`is ${formatDuration(lag_ms)} behind`);
  return concerns;
}
