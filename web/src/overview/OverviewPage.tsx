import { api, bodyOf } from "../api/client";
import { plural, readObjects } from "../api/objects";
import { useLiveQuery } from "../api/queries";
import type { JobKind, Stored } from "../api/types";
import { GROUPS } from "../failover/GroupsPage";
import { JobsTable, type JobList } from "../jobs/JobsTable";
import { MIGRATIONS } from "../migrations/MigrationsPage";
import { REPLICATIONS } from "../replications/ReplicationsPage";
import { STREAMS } from "../streams/StreamsPage";
import { capitalized } from "../ui/format";
import { Loaded } from "../ui/Loaded";
import { Page } from "../ui/Page";
import { Panel } from "../ui/Panel";
import { carriersOf } from "./carriers";
import { Figures } from "./Figures";
import { FirstSteps } from "./FirstSteps";
import { Trends } from "./Trends";
import { Verdict } from "./Verdict";

async function readOverview() {
  const [status, replications, groups, migrations, streams] = await Promise.all([
    bodyOf(api.GET("/api/v1/status")),
    readObjects("replications"),
    readObjects("failover-groups"),
    readObjects("migrations"),
    readObjects("streams"),
  ]);
  const lists = { replications, "failover-groups": groups, migrations, streams };
  return { status, lists, jobs: carriersOf(lists) };
}

function JobsPanel<Of extends JobKind>({ list, jobs }: { list: JobList<Of>; jobs: Stored<Of>[] }) {
  if (jobs.length === 0) return null;
  return (
    <Panel title={capitalized(plural(list.kind))}>
      <JobsTable {...list} jobs={jobs} />
    </Panel>
  );
}

export function OverviewPage() {
  const query = useLiveQuery("overview", readOverview);
  return (
    <Page title="Overview">
      <Loaded query={query}>
        {({ status, lists, jobs }) =>
          jobs.length === 0 ? (
            <FirstSteps />
          ) : (
            <>
              <Verdict jobs={jobs} isStale={query.isError} />
              <Figures jobs={jobs} nowMs={status.time_ms} />
              <Trends samples={status.samples} />
              <JobsPanel list={REPLICATIONS} jobs={lists.replications} />
              <JobsPanel list={GROUPS} jobs={lists["failover-groups"]} />
              <JobsPanel list={MIGRATIONS} jobs={lists.migrations} />
              <JobsPanel list={STREAMS} jobs={lists.streams} />
            </>
          )
        }
      </Loaded>
    </Page>
  );
}
