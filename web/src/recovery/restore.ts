import { api, bodyOf, byId } from "../api/client";
import { readObjects } from "../api/objects";
import { useLiveQuery } from "../api/queries";
import type { RestoreAction } from "../actions/actions";
import type { FailoverGroup, JobKind, JobStatus, RestorableKind, RestoredTable, RestoreOptions } from "../api/types";
import { queryOf, type useUrlState } from "../ui/url";
import { nameBehind, renamingOf } from "./renaming";

export function isRestorable(kind: JobKind): kind is RestorableKind {
  return kind === "replications" || kind === "failover-groups";
}

/** With shared data, the secondary has no copy of its own. */
export const hasCopies = ({ data }: FailoverGroup) => data !== "shared";

export interface RestorableJob {
  kind: RestorableKind;
  id: string;
  name: string;
  /** The catalog that a restore writes to. */
  source: string;
  target: string;
  status: JobStatus;
}

async function readRestorableJobs(): Promise<RestorableJob[]> {
  const [replications, groups] = await Promise.all([readObjects("replications"), readObjects("failover-groups")]);
  return [
    ...replications.map((job) => ({ ...job, kind: "replications" as const })),
    ...groups.filter(hasCopies).map((job) => ({
      ...job,
      kind: "failover-groups" as const,
      source: job.status.group.primary,
      target: job.status.group.secondary,
    })),
  ];
}

export function useRestorableJobs() {
  return useLiveQuery("restorable jobs", readRestorableJobs);
}

/** To the millisecond, since two commits can fall in one second. */
export const exactTime = (ms: number) => new Date(ms).toISOString();

/** The Restore page keeps its values in the URL, so that a notice can fill it in and a reload loses nothing. */
export function linkToRestore(
  job: string,
  { scopes, at, snapshot, as, rename, overwrite }: Partial<RestoreOptions> = {},
) {
  const name = as ?? nameBehind(rename ?? {});
  return `/restore?${queryOf({ job, tables: scopes, at, snapshot, as: name, overwrite: overwrite ? "yes" : null })}`;
}

export function linkToUndo(job: string, table: string, ms: number) {
  return linkToRestore(job, { scopes: [table], at: exactTime(ms), overwrite: true });
}

export function optionsIn(url: ReturnType<typeof useUrlState>): RestoreOptions {
  const [scopes, name, snapshot] = [url.getAll("tables"), url.get("as").trim(), url.get("snapshot").trim()];
  return {
    scopes,
    ...(snapshot ? { snapshot } : { at: zonedTime(url.get("at")) }),
    ...(name !== "" && renamingOf(scopes, name)),
    overwrite: Boolean(url.get("overwrite")),
  };
}

const TYPED_TIME = /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[+-]\d\d:?\d\d)?$/;

/** Undefined for what is not a time. One without a zone is local, as the console shows times. */
export function parseTime(text: string) {
  const [, day, clock, zone = ""] = TYPED_TIME.exec(text.trim()) ?? [];
  // The browser would take 31 February for a day in March.
  if (!day || new Date(day).toJSON()?.slice(0, 10) !== day) return undefined;
  return Date.parse(`${day}T${clock}${zone}`) || undefined;
}

/** For the API, which needs a zone, and says what is wrong with other text. */
export function zonedTime(text: string) {
  const ms = parseTime(text);
  return ms ? exactTime(ms) : text.trim() || undefined;
}

export function momentOf({ at, snapshot }: RestoreOptions) {
  return snapshot ? `snapshot ${snapshot}` : (at ?? "the last replicated state");
}

export async function previewRestore({ kind, id }: RestorableJob, options: RestoreOptions, signal: AbortSignal) {
  const body = { ...options, "dry-run": true };
  const reply = await bodyOf(api.POST(`/api/v1/${kind}/{id}/restore`, { ...byId(id), body, signal }));
  return (reply as { tables: RestoredTable[] }).tables;
}

export async function startRestore({ kind, id }: RestorableJob, body: RestoreOptions) {
  const params = { path: { id }, query: { background: true } };
  return (await bodyOf(api.POST(`/api/v1/${kind}/{id}/restore`, { params, body }))) as RestoreAction;
}

/** A restore is done even if some of its tables have failed. */
export function outcomeOf({ status, report }: RestoreAction) {
  if (status !== "done") return status;
  const has = (wanted: RestoredTable["status"]) => report?.tables.some((table) => table.status === wanted);
  if (has("failed")) return has("replicated") ? "partly failed" : "failed";
  return has("replicated") ? "restored" : "unchanged";
}
