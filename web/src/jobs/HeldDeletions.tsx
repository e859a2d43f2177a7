import type { Job, JobKind } from "../api/types";
import { useHasRole } from "../session/session";
import { ConfirmButton } from "../ui/ConfirmButton";
import { countOf } from "../ui/format";
import { Problem } from "../ui/Problem";
import { startJob } from "./jobs";

export function HeldDeletions({ kind, job }: { kind: JobKind; job: Job }) {
  const mayConfirm = useHasRole("operator");
  if (job.status.deletions_held === 0) return null;
  return (
    <Problem
      color="yellow"
      title="A mass deletion is waiting for you"
      error={`Clean-up would delete an unusual share of the files of ${countOf(job.status.deletions_held, "table")}.`}
    >
      {mayConfirm && (
        <ConfirmButton
          verb="Confirm"
          subject="the deletions"
          consequence="The job starts again, and deletes from the target the files that no kept snapshot reaches."
          action={() => startJob(kind, job.id, { "confirm-deletions": true })}
          size="xs"
          mt="xs"
        />
      )}
    </Problem>
  );
}
