import { Button, Group, Select } from "@mantine/core";
import { useState } from "react";
import { api, bodyOf, byId } from "../api/client";
import { useChange, useLiveQuery } from "../api/queries";
import type { CarrierKind, Check, Depth } from "../api/types";
import { useHasRole } from "../session/session";
import { ConfirmButton } from "../ui/ConfirmButton";
import { DataTable } from "../ui/DataTable";
import { capitalized, formatCount, formatDuration } from "../ui/format";
import { Loaded } from "../ui/Loaded";
import { CursorPager, useCursor } from "../ui/Pager";
import { Panel } from "../ui/Panel";
import { Problem } from "../ui/Problem";
import { StateBadge } from "../ui/StateBadge";
import { TextLink } from "../ui/TextLink";
import { Time } from "../ui/Time";
import { useUrlState } from "../ui/url";
import { CheckResults } from "./CheckResults";

const DEPTHS: { value: Depth; label: string }[] = [
  { value: "metadata", label: "Metadata only" },
  { value: "files", label: "Files and their sizes" },
  { value: "bytes", label: "Every byte" },
];

const FILE_REPAIR =
  "serac checks again at the same depth, and copies anew what is missing or damaged on the target. The source is only read.";
const ROW_REPAIR = "serac compares the rows again, and mends in Iceberg those that are missing, extra or different.";

export function ConsistencyTab({ kind, id }: { kind: CarrierKind; id: string }) {
  const comparesRows = kind === "streams";
  const url = useUrlState();
  const mayRun = useHasRole("operator");
  const [depth, setDepth] = useState<Depth>("files");
  const cursor = useCursor();
  const params = { path: { id }, query: { ...cursor.query, limit: 10 } };
  const query = useLiveQuery(
    `checks of ${id}`,
    () => bodyOf(api.GET(`/api/v1/${kind}/{id}/checks`, { params })),
    params,
  );

  async function startCheck(body: { depth: Depth; repair?: boolean }) {
    await bodyOf(api.POST(`/api/v1/${kind}/{id}/checks`, { ...byId(id), body }));
    url.go({ check: null, before: null, results: null, status: null });
  }
  const run = useChange(startCheck);
  const newest = query.data?.items[0];
  const shownId = Number(url.get("check")) || newest?.id;
  const linkOf = (check: Check) => url.linkTo({ check: check.id, results: null });
  const repairOf = (check: Check) =>
    mayRun && (
      <ConfirmButton
        verb="Repair"
        subject="the replica"
        consequence={comparesRows ? ROW_REPAIR : FILE_REPAIR}
        action={() => startCheck({ depth: check.depth, repair: true })}
        variant="filled"
        size="xs"
      />
    );

  return (
    <>
      {mayRun && (
        <Group gap="xs">
          {!comparesRows && (
            <Select aria-label="Depth" data={DEPTHS} value={depth} onChange={(value) => value && setDepth(value)} />
          )}
          <Button loading={run.isPending} disabled={newest?.status === "running"} onClick={() => run.mutate({ depth })}>
            Run a check
          </Button>
        </Group>
      )}
      <Problem title="Cannot run a check" error={run.error} />
      {shownId && <CheckResults id={shownId} comparesRows={comparesRows} repairOf={repairOf} />}
      <Panel title="Checks">
        <Loaded query={query}>
          {({ items, next }) => (
            <>
              <DataTable
                label="Checks"
                rows={items}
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
              <CursorPager cursor={cursor} next={next} />
            </>
          )}
        </Loaded>
      </Panel>
    </>
  );
}
