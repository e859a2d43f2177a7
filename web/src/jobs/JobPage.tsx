import { Button } from "@mantine/core";
import { IconPlayerPlay, IconPlayerStop } from "@tabler/icons-react";
import type { ReactNode } from "react";
import { useChange } from "../api/queries";
import type { Job, JobKind } from "../api/types";
import { EditButton } from "../objects/ObjectDialog";
import { scopeLabel } from "../objects/references";
import { useMayChange } from "../session/session";
import { Facts } from "../ui/Facts";
import { capitalized } from "../ui/format";
import { Page } from "../ui/Page";
import { Panel } from "../ui/Panel";
import { Problem } from "../ui/Problem";
import { StateBadge } from "../ui/StateBadge";
import { UrlTabs } from "../ui/UrlTabs";
import { Warnings } from "../ui/Warnings";
import { isRunning, startJob, stopJob } from "./jobs";
import { JobSettings } from "./JobSettings";

interface Props {
  kind: JobKind;
  job: Job;
  facts: Record<string, ReactNode>;
  tabs: Record<string, ReactNode>;
  children?: ReactNode;
}

/** What the page of every kind of job has: its state, Start and Stop, its problems, and Settings. */
export function JobPage({ kind, job, facts, tabs, children }: Props) {
  const { status } = job;
  const mayChange = useMayChange(kind);
  const running = isRunning(status);
  const toggle = useChange(() => (running ? stopJob : startJob)(kind, job.id));
  const Icon = running ? IconPlayerStop : IconPlayerPlay;
  const actions = (
    <>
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
      parent={{ label: capitalized(kind), to: `/${kind}` }}
      description={job.notes}
      badge={<StateBadge state={status.state} />}
      actions={mayChange && actions}
    >
      <Problem title={running ? "Cannot stop" : "Cannot start"} error={toggle.error} />
      {status.state === "enforced" ? (
        <Problem title="Paused by a limit; it resumes by itself" color="yellow" error={status.reason} />
      ) : (
        <Problem title="The job failed" error={status.reason} />
      )}
      <Problem title="The source cannot be read" error={status.poll_error} />
      <Warnings warnings={status.warnings} />
      {children}
      <Panel>
        <Facts
          facts={{
            ...facts,
            Includes: job.include.map(scopeLabel).join(", "),
            Excludes: job.exclude?.map(scopeLabel).join(", ") || "Nothing",
          }}
        />
      </Panel>
      <UrlTabs tabs={{ ...tabs, ...(mayChange && { Settings: <JobSettings key={job.id} kind={kind} job={job} /> }) }} />
    </Page>
  );
}
