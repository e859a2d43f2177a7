import { Button, Group } from "@mantine/core";
import { Fragment, type ReactNode } from "react";
import { Link } from "react-router";
import { patchObject } from "../api/objects";
import type { Depth, Job, JobKind } from "../api/types";
import { isRestorable, linkToRestore } from "../recovery/restore";
import { useHasRole, useMayChange } from "../session/session";
import { ColumnPolicyButton } from "../streams/ColumnPolicyButton";
import { ConfirmButton } from "../ui/ConfirmButton";
import { REMEDY_LABELS, type Remedy } from "../ui/RemedyButtons";
import { CONFIRMED_DELETIONS } from "./HeldDeletions";
import { isRunning, startCheck, startJob, stopJob } from "./jobs";
import { RepairSourceButton } from "./RepairButtons";

/** An error of a job, or of one of its tables. */
interface Failure {
  table?: string;
  error?: string | null;
  code?: string | null;
  remedies?: readonly Remedy[];
}

interface Case extends Failure {
  kind: JobKind;
  job: Job;
  mayChange: boolean;
}

function linkButton(label: string, to: string) {
  return (
    <Button component={Link} to={to} variant="default" size="compact-xs">
      {label}
    </Button>
  );
}

const tabOf = ({ kind, job }: Case, tab: string) => `/${kind}/${job.id}?tab=${tab}`;
const formOf = ({ kind, job }: Case) => `/${kind}/${job.id}?${kind.slice(0, -1)}=${job.id}`;

function changeScopes(failed: Case) {
  if (!failed.mayChange) return null;
  return failed.kind === "streams"
    ? linkButton("Change the tables", formOf(failed))
    : linkButton("Change the scopes", tabOf(failed, "scopes"));
}

function retry({ kind, job }: Case) {
  const running = isRunning(job.status);
  return (
    <ConfirmButton
      verb={running ? "Restart" : "Start"}
      label={REMEDY_LABELS.retry}
      subject={`${job.name} to try again`}
      consequence={`${running ? "The job keeps trying by itself; a restart makes it try now. " : ""}Files that are already copied are kept.`}
      action={async () => {
        if (running) await stopJob(kind, job.id);
        await startJob(kind, job.id);
      }}
    />
  );
}

function overwrite(failed: Case) {
  const { kind, job, table, code } = failed;
  // Only a check's repair settles which side is right; starting the job again would not.
  if (code === "side-unknown") return linkButton("Decide under Consistency", tabOf(failed, "consistency"));
  const isLost = code === "replica-lost";
  const starts = isRunning(job.status) ? "The job starts again" : "The job is started";
  return (
    <>
      {table && (
        <ConfirmButton
          verb="Overwrite"
          subject={table}
          consequence={
            isLost
              ? `${starts}, and makes this table anew on the target. If its storage is only away, bring that back instead.`
              : `${starts}, and replaces this table on the target. ${kind === "extracts" ? "Others' commits to the extract are discarded." : "What it displaces is kept under a dated name."}`
          }
          action={() => startJob(kind, job.id, { overwrite: [table] })}
        />
      )}
      {(!table || (isLost && job.status.tables.failing > 1)) && (
        <ConfirmButton
          verb="Rebuild"
          subject="every table"
          consequence={`${starts}, makes each lost table anew, and replaces any that someone else has committed to, which is kept under a dated name.`}
          action={() => startJob(kind, job.id, { overwrite: ["*"] })}
        />
      )}
    </>
  );
}

function confirmDeletions({ kind, job, table, code }: Case) {
  const isMissing = code === "source-missing";
  return (
    <ConfirmButton
      verb="Confirm"
      label={isMissing ? "Confirm the loss" : REMEDY_LABELS["confirm-deletions"]}
      subject={`the ${isMissing ? "loss of files" : "deletion"} of ${table ?? job.name}`}
      consequence={`${CONFIRMED_DELETIONS}${isMissing ? " It takes every missing folder for empty." : ""}`}
      action={() => startJob(kind, job.id, { "confirm-deletions": true })}
    />
  );
}

function repair({ kind, job, table }: Case) {
  if (kind === "monitors") return null;
  // A shallower check would miss a fault in the bytes.
  const depth: Depth = job.status.faults > 0 && job.status.last_check?.depth === "bytes" ? "bytes" : "files";
  return (
    <ConfirmButton
      verb="Repair"
      subject={table ?? job.name}
      consequence={`serac checks ${depth === "bytes" ? "every byte of " : ""}the job's files, and copies anew what is missing or damaged on the target. The result is under Consistency.`}
      action={() => startCheck(kind, job.id, { depth, repair: true })}
    />
  );
}

function exclude(failed: Case) {
  const { kind, job, table, mayChange } = failed;
  if (!table || !mayChange || kind === "streams") return changeScopes(failed);
  const excluded = ("exclude" in job && job.exclude) || [];
  return (
    <ConfirmButton
      verb="Exclude"
      subject={table}
      consequence="The job leaves it out from now on, and looks at its other tables anew. Nothing is deleted."
      action={() => patchObject(kind, job.id, { exclude: [...excluded, table] })}
    />
  );
}

function fixSizes({ kind, job, table, mayChange }: Case) {
  if (!mayChange || !isRestorable(kind)) return null;
  return (
    <ConfirmButton
      verb="Fix"
      label={REMEDY_LABELS["fix-sizes"]}
      subject={`the sizes in ${table ?? job.name}`}
      consequence="From now on, the job records a file's true size wherever the source records another. Check first that the source's files are intact."
      action={() => patchObject(kind, job.id, { "fix-sizes": true })}
    />
  );
}

const columnPolicy = (policy: "text" | "nearest") => (failed: Case) =>
  failed.mayChange && <ColumnPolicyButton id={failed.job.id} error={failed.error ?? ""} policy={policy} />;

const WAYS_OUT: Record<Remedy, (failed: Case) => ReactNode> = {
  retry,
  overwrite,
  repair,
  exclude,
  include: changeScopes,
  "confirm-deletions": confirmDeletions,
  "fix-sizes": fixSizes,
  text: columnPolicy("text"),
  nearest: columnPolicy("nearest"),
  "add-mapping": (failed) => failed.mayChange && linkButton(REMEDY_LABELS["add-mapping"], tabOf(failed, "mappings")),
  "set-secret": (failed) =>
    linkButton(REMEDY_LABELS["set-secret"], failed.kind === "streams" ? formOf(failed) : "/catalogs"),
  "repair-source": ({ kind, job, table }) =>
    kind !== "monitors" && (
      <RepairSourceButton
        subject={`the source of ${table ?? job.name}`}
        action={() => startCheck(kind, job.id, { "repair-source": true })}
      />
    ),
  "choose-time": ({ job, table }) =>
    linkButton(REMEDY_LABELS["choose-time"], linkToRestore(job.id, { scopes: table ? [table] : [] })),
  // Only a switch and a rebuild name these, and each asks in its own view.
  "accept-missing": () => null,
  "choose-file": () => null,
};

/** A button for each remedy that an error names. */
export function Remedies({ kind, job, failure }: { kind: JobKind; job: Job; failure: Failure }) {
  const mayOperate = useHasRole("operator");
  const mayChange = useMayChange(kind);
  if (!mayOperate || !failure.remedies?.length) return null;
  return (
    <Group gap="xs" mt={4}>
      {failure.remedies.map((remedy) => (
        <Fragment key={remedy}>{WAYS_OUT[remedy]({ ...failure, kind, job, mayChange })}</Fragment>
      ))}
    </Group>
  );
}
