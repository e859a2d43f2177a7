import type { CarrierKind, JobStatus, Stored } from "../api/types";

export const CARRIER_KINDS = ["replications", "failover-groups", "migrations", "streams"] as const;

/** What the overview needs of a job that writes tables. */
export interface Carrier {
  kind: CarrierKind;
  id: string;
  name: string;
  status: JobStatus;
  isContinuous: boolean;
}

export function carriersOf(lists: { [Of in CarrierKind]: Stored<Of>[] }): Carrier[] {
  return CARRIER_KINDS.flatMap((kind) =>
    lists[kind].map((job) => ({
      ...job,
      kind,
      isContinuous: kind === "streams" || kind === "failover-groups" || ("mode" in job && job.mode === "continuous"),
    })),
  );
}
