import { Button, Checkbox, Group, Select } from "@mantine/core";
import { useState } from "react";
import { api, bodyOf } from "../api/client";
import { useChange, useLiveQuery } from "../api/queries";
import type { TableJobKind, Check, CheckOptions, CheckResult, Depth, Job } from "../api/types";
import { isRestorable } from "../recovery/restore";
import { useHasRole } from "../session/session";
import { CursorTable } from "../ui/CursorTable";
import { capitalized, formatCount, formatDuration } from "../ui/format";
import { useCursor } from "../ui/Pager";
import { Panel } from "../ui/Panel";
import { Problem } from "../ui/Problem";
import { StateBadge } from "../ui/StateBadge";
import { TextLink } from "../ui/TextLink";
import { Time } from "../ui/Time";
import { useUrlState } from "../ui/url";
import { CheckResults } from "./CheckResults";
import { startCheck } from "./jobs";
import { RepairButtons } from "./RepairButtons";

const DEPTHS: { value: Depth; label: string }[] = [
  { value: "metadata", label: "Metadata only" },
  { value: "files", label: "Files and their sizes" },
  { value: "bytes", label: "Every byte" },
];

interface Props {
  kind: TableJobKind;
  job: Job;
  /** Instead of files, so that a check has no depth. */
  comparesRows?: boolean;
}

export function ConsistencyTab({ kind, job, comparesRows = false }: Props) {
  const { id } = job;
  const url = useUrlState();
  const mayRun = useHasRole("operator");
  const [depth, setDepth] = useState<Depth>("files");
  const [scrub, setScrub] = useState(false);
  const cursor = useCursor();
  const params = { path: { id }, query: { ...cursor.query, limit: 10 } };
  const query = useLiveQuery(
    `checks of ${id}`,
    () => bodyOf(api.GET(`/api/v1/${kind}/{id}/checks`, { params })),
    params,
  );

  async function start(options: CheckOptions) {
    await startCheck(kind, id, options);
    url.go({ check: null, before: null, results: null, status: null });
  }
  function chooseScrub(isOn: boolean) {
    setScrub(isOn);
    // No other depth compares checksums.
    if (isOn) setDepth("bytes");
  }
  const run = useChange(start);
  const newest = query.data?.items[0];
  const shownId = Number(url.get("check")) || newest?.id;
  const linkOf = (check: Check) => url.linkTo({ check: check.id, results: null });
  const repairOf = (check: Check, results: CheckResult[]) =>
    mayRun && (
      <RepairButtons
        results={results}
        comparesRows={comparesRows}
        start={(options) => start({ depth: check.depth, ...options })}
      />
    );

  return (
    <>
      {mayRun && (
        <Group gap="xs">
          {!comparesRows && (
            <Select aria-label="Depth" data={DEPTHS} value={depth} onChange={(value) => value && setDepth(value)} />
          )}
          <Button
            loading={run.isPending}
            disabled={newest?.status === "running"}
            onClick={() => run.mutate({ depth, ...(scrub && { scrub }) })}
          >
            Run a check
          </Button>
          {isRestorable(kind) && (
            <Checkbox
              label="Scrub: check the replica against its checksums, and read nothing from the source"
              checked={scrub}
              onChange={(event) => chooseScrub(event.target.checked)}
            />
          )}
        </Group>
      )}
      <Problem
        title="Cannot run a check"
        error={run.error}
        remedies={{ retry: () => run.mutate(run.variables ?? {}) }}
      />
      {shownId && <CheckResults kind={kind} job={job} id={shownId} comparesRows={comparesRows} repairOf={repairOf} />}
      <Panel title="Checks">
        <CursorTable
          label="Checks"
          query={query}
          cursor={cursor}
          keyOf={(check) => check.id}
          linkOf={linkOf}
          empty="No check has compared the source with the target yet."
          columns={[
            { title: "Identifier", cell: (check) => <TextLink to={linkOf(check)}>#{check.id}</TextLink> },
            { title: "Status", cell: (check) => <StateBadge state={check.status} /> },
            { title: "Mode", cell: (check) => capitalized(check.mode) },
            { title: "Depth", cell: (check) => (comparesRows ? "Rows" : capitalized(check.depth)) },
            { title: "Start", cell: (check) => <Time ms={check.start_ms} /> },
            { title: "Tables", kind: "number", cell: (check) => formatCount(check.table_count) },
            { title: "Faulty", kind: "number", cell: (check) => formatCount(check.faulty_count) },
            {
              title: "Duration",
              kind: "number",
              cell: (check) => (check.end_ms ? formatDuration(check.end_ms - check.start_ms) : "–"),
            },
          ]}
        />
      </Panel>
    </>
  );
}
