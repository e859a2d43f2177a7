import { useParams } from "react-router";
import { api, bodyOf, byId } from "../api/client";
import { useObject } from "../api/objects";
import type { Stream } from "../api/types";
import { CatalogLink } from "../catalogs/CatalogLink";
import { ConsistencyTab } from "../jobs/ConsistencyTab";
import { JobPage } from "../jobs/JobPage";
import { isRunning } from "../jobs/jobs";
import { OperationsTab } from "../jobs/OperationsTab";
import { TablesTab } from "../jobs/TablesTab";
import { scopeLabel } from "../objects/references";
import { ConfirmButton } from "../ui/ConfirmButton";
import { Loaded } from "../ui/Loaded";
import { Problem } from "../ui/Problem";
import { FormerSlots } from "./FormerSlots";
import { DELETES, retainedWalLabel, sourceLabel } from "./labels";
import { Stages } from "./Stages";

function ResyncButton({ job, table }: { job: Stream; table: string }) {
  const when = isRunning(job.status) ? "" : " That happens once the stream is started.";
  return (
    <ConfirmButton
      verb="Resync"
      subject={table}
      consequence={
        (job.source.postgres
          ? "The table is loaded again in full from PostgreSQL, and swapped in by one commit."
          : "The table is loaded again from the beginning of its topic. Rows that the topic no longer holds will be missing.") +
        when
      }
      action={() => bodyOf(api.POST("/api/v1/streams/{id}/resync", { ...byId(job.id), body: { table } }))}
    />
  );
}

function UnreadSlot({ job }: { job: Stream }) {
  if (isRunning(job.status) || !job.status.retained_wal_bytes) return null;
  return (
    <Problem
      color="yellow"
      title={`PostgreSQL keeps ${retainedWalLabel(job)} of log for this stream`}
      error="That grows, and can fill the server's disk, until you start the stream or delete it."
    />
  );
}

function factsOf(job: Stream) {
  const { kafka } = job.source;
  return {
    Source: sourceLabel(job),
    ...(kafka ? { Topics: kafka.topics } : { Tables: job.tables?.map(scopeLabel).join(", ") }),
    Target: <CatalogLink name={job.target} />,
    Namespace: job.namespace,
    Deletes: DELETES[job.deletes ?? "position"],
    ...(!kafka && { "Retained WAL": retainedWalLabel(job) }),
  };
}

export function StreamPage() {
  const query = useObject("streams", useParams().id ?? "");
  return (
    <Loaded query={query}>
      {(job) => (
        <JobPage
          kind="streams"
          job={job}
          facts={factsOf(job)}
          tabs={{
            Tables: (
              <TablesTab
                kind="streams"
                job={job}
                actionOf={({ table, state }) => state !== "dropped" && <ResyncButton job={job} table={table} />}
              />
            ),
            Operations: <OperationsTab kind="streams" id={job.id} />,
            // Kafka alone has no rows to compare with.
            ...(job.source.postgres && { Consistency: <ConsistencyTab kind="streams" job={job} comparesRows /> }),
          }}
        >
          <UnreadSlot job={job} />
          <FormerSlots job={job} />
          <Stages {...job.status} />
        </JobPage>
      )}
    </Loaded>
  );
}
