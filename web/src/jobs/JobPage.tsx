import { Button } from "@mantine/core";
import { IconPlayerPlay, IconPlayerStop } from "@tabler/icons-react";
import type { ReactNode } from "react";
import { ApiError } from "../api/client";
import { plural } from "../api/objects";
import { useChange } from "../api/queries";
import type { Job, JobKind } from "../api/types";
import { EditButton, ObjectDialog } from "../objects/ObjectDialog";
import { Losses } from "../recovery/Losses";
import { useHasRole } from "../session/session";
import { Facts } from "../ui/Facts";
import { capitalized, formatTime } from "../ui/format";
import { Page } from "../ui/Page";
import { Panel } from "../ui/Panel";
import { Problem } from "../ui/Problem";
import { StateBadge } from "../ui/StateBadge";
import { UrlTabs } from "../ui/UrlTabs";
import { Warnings } from "../ui/Warnings";
import { HeldDeletions } from "./HeldDeletions";
import { isOfTarget, isRunning, startJob, stopJob } from "./jobs";
import { JobSettings } from "./JobSettings";
import { useJobKind } from "./kinds";
import { Remedies } from "./Remedies";
import { stateOf } from "./states";

interface Props {
  kind: JobKind;
  job: Job;
  facts: Record<string, ReactNode>;
  tabs: Record<string, ReactNode>;
  /** An operator's buttons, besides Start and Stop. */
  commands?: ReactNode;
  children?: ReactNode;
}

/** What the page of every kind of job has: its state, Start and Stop, its problems, and Settings. */
export function JobPage({ kind, job, facts, tabs, commands, children }: Props) {
  const { status } = job;
  const mayOperate = useHasRole("operator");
  const { form, pollError } = useJobKind(kind) ?? {};
  const running = isRunning(status);
  const toggle = useChange(() => (running ? stopJob : startJob)(kind, job.id));
  const hold = useChange(() => stopJob(kind, job.id));
  const Icon = running ? IconPlayerStop : IconPlayerPlay;
  const remedies = <Remedies kind={kind} job={job} failure={status} />;
  const actions = (
    <>
      {commands}
      {!running && status.next_run_ms !== undefined && (
        <Button variant="default" loading={hold.isPending} onClick={() => hold.mutate()}>
          Hold schedule
        </Button>
      )}
      {!running && <EditButton kind={kind} object={job} size="sm" />}
      <Button
        variant={running ? "default" : "filled"}
        leftSection={<Icon size={16} aria-hidden />}
        loading={toggle.isPending}
        onClick={() => toggle.mutate()}
      >
        {running ? "Stop" : "Start"}
      </Button>
    </>
  );
  return (
    <Page
      title={job.name}
      parent={{ label: capitalized(plural(kind)), to: `/${kind}` }}
      description={job.notes}
      badge={<StateBadge state={stateOf(kind, job)} />}
      actions={mayOperate && actions}
    >
      <Problem title={running ? "Cannot stop" : "Cannot start"} error={toggle.error}>
        <Remedies kind={kind} job={job} failure={toggle.error instanceof ApiError ? toggle.error : {}} />
      </Problem>
      <Problem title="Cannot hold the schedule" error={hold.error} />
      {status.overdue_since_ms !== undefined && (
        <Problem
          title="Overdue"
          color="yellow"
          error={`It was due at ${formatTime(status.overdue_since_ms)}, and no run has succeeded since.`}
        />
      )}
      {status.state === "enforced" ? (
        <Problem title="Paused by a limit; it resumes by itself" color="yellow" error={status.reason} />
      ) : (
        <Problem title="The job failed" error={status.reason}>
          {remedies}
        </Problem>
      )}
      <Problem
        title={isOfTarget(status) ? "The target cannot be read" : (pollError?.title ?? "The source cannot be read")}
        error={status.poll_error}
      >
        {!status.reason && remedies}
      </Problem>
      <Warnings warnings={status.warnings} />
      <Losses kind={kind} job={job} />
      <HeldDeletions kind={kind} job={job} />
      {children}
      {form && <ObjectDialog kind={kind} form={form} />}
      <Panel>
        <Facts facts={facts} />
      </Panel>
      <UrlTabs tabs={{ ...tabs, Settings: <JobSettings key={job.id} kind={kind} job={job} /> }} />
    </Page>
  );
}
