import { Group, Stack, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { api, bodyOf, byId } from "../api/client";
import { useLiveQuery } from "../api/queries";
import type { Check, CheckResult, Job, TableJobKind } from "../api/types";
import { useHasRole } from "../session/session";
import { ConfirmButton } from "../ui/ConfirmButton";
import { CursorTable } from "../ui/CursorTable";
import type { Column } from "../ui/DataTable";
import { ChoiceFilter, chosenFrom } from "../ui/Filters";
import { Folded } from "../ui/Folded";
import { countOf, formatCount } from "../ui/format";
import { useCursor } from "../ui/Pager";
import { Panel } from "../ui/Panel";
import { Problem } from "../ui/Problem";
import { StateBadge } from "../ui/StateBadge";
import { useUrlState } from "../ui/url";
import { isRunning, startJob } from "./jobs";
import { Remedies } from "./Remedies";

const STATUSES = ["inconsistent", "failed", "behind", "consistent", "skipped"] as const;
const RESULTS_PER_PAGE = 10;
const SIDES = { replica: "In the replica", source: "In the source", unknown: "On either side" };

/** Faulty tables lead the first page, since among a thousand intact ones they would never be seen. */
async function readResults(id: number, page: { before?: number; limit: number; status?: CheckResult["status"] }) {
  const read = (status = page.status) =>
    bodyOf(api.GET("/api/v1/checks/{id}/results", { params: { path: { id }, query: { ...page, status } } }));
  if (page.status || page.before) return read();
  const [inconsistent, failed, all] = await Promise.all([read("inconsistent"), read("failed"), read()]);
  const results = [...inconsistent.items, ...failed.items, ...all.items];
  return { ...all, items: [...new Map(results.map((result) => [result.table, result])).values()] };
}

function Reasons({ result, showsSide, children }: { result: CheckResult; showsSide: boolean; children: ReactNode }) {
  const lines = [
    ...result.problems.filter(({ reason }) => reason !== result.error),
    ...result.repaired.map(({ path, reason }) => ({ path, reason: `Repaired: ${reason}`, side: null })),
  ].map(({ path, reason, side }, index) => (
    <div key={index}>
      {showsSide && side && <b>{SIDES[side]}: </b>}
      {reason}
      <div className="path">{path}</div>
    </div>
  ));
  return (
    <Stack gap={4} align="flex-start">
      {result.error && <div>{result.error}</div>}
      {result.warnings?.map((warning, index) => (
        <div key={index}>{warning}</div>
      ))}
      {result.commits_behind > 0 && <div>{countOf(result.commits_behind, "commit")} behind</div>}
      {children}
      <Folded lines={lines} unlisted={result.problem_count - result.problems.length} />
    </Stack>
  );
}

/** Those for this table alone. A repair is for the whole check, and has its button above. */
function remediesOf({ status, code, remedies = [] }: CheckResult) {
  if (status === "skipped" || code === "side-unknown") return [];
  return remedies.filter((remedy) => remedy !== "repair" && remedy !== "repair-source" && remedy !== "retry");
}

/** A repair leaves a table that is only behind to the job. */
function CatchUp({ kind, job }: { kind: TableJobKind; job: Job }) {
  const mayStart = useHasRole("operator");
  if (isRunning(job.status)) return <div>It needs no repair. Tables shows how the job is getting on.</div>;
  return (
    mayStart && (
      <ConfirmButton
        verb="Start"
        subject={`${job.name} to catch up`}
        consequence="The replica is intact, and needs no repair. The job copies the commits that it lacks."
        action={() => startJob(kind, job.id)}
        mt={4}
      />
    )
  );
}

function Summary({ check, isMended }: { check: Check; isMended: boolean }) {
  const isComplete = check.status === "consistent" || check.status === "inconsistent";
  return (
    <Group gap="xs">
      <StateBadge state={check.status} />
      {isComplete && (
        <Text size="sm">
          {formatCount(check.faulty_count)} of {countOf(check.table_count, "table")} faulty
          {isMended && "; mended since"}
        </Text>
      )}
    </Group>
  );
}

const FILES_CHECKED: Column<CheckResult> = {
  title: "Files checked",
  width: 110,
  cell: (result) => formatCount(result.files_checked),
};

interface Props {
  kind: TableJobKind;
  job: Job;
  id: number;
  /** The problems then name keys, not files. */
  comparesRows: boolean;
  repairOf: (check: Check, results: CheckResult[]) => ReactNode;
}

export function CheckResults({ kind, job, id, comparesRows, repairOf }: Props) {
  const cursor = useCursor("results");
  const status = chosenFrom(STATUSES, useUrlState().get("status"));
  const page = { ...cursor.query, limit: RESULTS_PER_PAGE, status };
  const check = useLiveQuery(`check ${id}`, () => bodyOf(api.GET("/api/v1/checks/{id}", byId(id)))).data;
  const query = useLiveQuery(`results of ${id}`, () => readResults(id, page), page);
  const results = query.data?.items ?? [];
  const isMended =
    Boolean(check?.end_ms) && job.status.faults === 0 && results.some(({ status }) => status === "inconsistent");
  const isNewest = id === job.status.last_check?.id;
  const actions = (
    <>
      <ChoiceFilter label="Result" parameter="status" resets="results" choices={STATUSES} />
      {check?.status === "inconsistent" && !isMended && repairOf(check, results)}
    </>
  );
  return (
    <Panel title={`Check #${id}`} actions={actions}>
      {check && <Summary check={check} isMended={isMended} />}
      <Problem title="The check did not finish" error={check?.error} />
      <CursorTable
        label="Results"
        query={query}
        cursor={cursor}
        keyOf={({ table }) => table}
        empty={check?.status === "running" ? "There are no results yet." : "No table has such a result."}
        columns={[
          { title: "Table", kind: "message", width: "25%", cell: ({ table }) => table },
          { title: "Result", width: 130, cell: (result) => <StateBadge state={result.status} /> },
          ...(comparesRows ? [] : [FILES_CHECKED]),
          {
            title: comparesRows ? "Keys that differ" : "Reasons",
            kind: "message",
            cell: (result) => (
              <Reasons result={result} showsSide={!comparesRows}>
                {isNewest && !isMended && (
                  <Remedies kind={kind} job={job} failure={{ ...result, remedies: remediesOf(result) }} />
                )}
                {isNewest && result.status === "behind" && <CatchUp kind={kind} job={job} />}
              </Reasons>
            ),
          },
        ]}
      />
    </Panel>
  );
}
