import { api, bodyOf } from "../api/client";
import { useLiveQuery } from "../api/queries";
import { ReplicationsTable } from "../replications/ReplicationsTable";
import { Loaded } from "../ui/Loaded";
import { Page } from "../ui/Page";
import { Panel } from "../ui/Panel";
import { Figures } from "./Figures";
import { FirstSteps } from "./FirstSteps";
import { Trends } from "./Trends";
import { Verdict } from "./Verdict";

async function readOverview() {
  const [status, { items }] = await Promise.all([
    bodyOf(api.GET("/api/v1/status")),
    bodyOf(api.GET("/api/v1/replications")),
  ]);
  return { status, replications: items };
}

export function OverviewPage() {
  const query = useLiveQuery("overview", readOverview);
  return (
    <Page title="Overview">
      <Loaded query={query}>
        {({ status, replications }) =>
          replications.length === 0 ? (
            <FirstSteps />
          ) : (
            <>
              <Verdict replications={replications} isStale={query.isError} />
              <Figures replications={replications} nowMs={status.time_ms} />
              <Trends samples={status.samples} />
              <Panel title="Replications">
                <ReplicationsTable replications={replications} />
              </Panel>
            </>
          )
        }
      </Loaded>
    </Page>
  );
}
