import { api, bodyOf, byId } from "../api/client";
import type { JobKind, JobStatus, StartOptions } from "../api/types";

export function isRunning({ state }: JobStatus) {
  return state === "replicating" || state === "enforced";
}

export function startJob(kind: JobKind, id: string, options: StartOptions = {}) {
  return bodyOf(api.POST(`/api/v1/${kind}/{id}/start`, { ...byId(id), body: options }));
}

export function stopJob(kind: JobKind, id: string) {
  return bodyOf(api.POST(`/api/v1/${kind}/{id}/stop`, byId(id)));
}
