import { useParams } from "react-router";
import { useObject } from "../api/objects";
import type { Extract } from "../api/types";
import { CatalogLink } from "../catalogs/CatalogLink";
import { ConsistencyTab } from "../jobs/ConsistencyTab";
import { JobPage } from "../jobs/JobPage";
import { scopeFacts } from "../jobs/jobs";
import { JobScopes } from "../jobs/JobScopes";
import { OperationsTab } from "../jobs/OperationsTab";
import { modeFacts } from "../jobs/schedule";
import { TablesTab } from "../jobs/TablesTab";
import { DataTable } from "../ui/DataTable";
import { Loaded } from "../ui/Loaded";
import { Panel } from "../ui/Panel";
import { Time } from "../ui/Time";
import { COLUMN_LISTS, ruleRows, type ColumnList, type RuleRow } from "./rules";

function describeColumns(row: RuleRow) {
  const lists = (Object.keys(COLUMN_LISTS) as ColumnList[]).filter((list) => row[list].length > 0);
  return lists.map((list) => `${COLUMN_LISTS[list]}: ${row[list].join(", ")}`).join("\n") || "All";
}

function RulesTab({ job }: { job: Extract }) {
  return (
    <Panel>
      <DataTable
        label="Rules"
        rows={ruleRows(job.tables)}
        empty="There are no rules, so every table shows all its rows and columns."
        columns={[
          { title: "Table", kind: "message", width: "25%", cell: ({ table }) => table },
          { title: "Rows", kind: "message", cell: ({ where }) => where || "All" },
          { title: "Columns", kind: "message", cell: describeColumns },
        ]}
      />
    </Panel>
  );
}

function factsOf(job: Extract) {
  const names = Object.entries(job.rename ?? {}).map((rule) => rule.join(" → "));
  return {
    Source: <CatalogLink name={job.source} />,
    Target: <CatalogLink name={job.target} />,
    ...modeFacts(job),
    "Source as of": <Time ms={job.status.recovery_point_ms} />,
    ...(job.writable && { Writable: "Yes" }),
    ...(job["format-version"] && { "Format version": job["format-version"] }),
    ...scopeFacts(job),
    ...(names.length > 0 && { "New names": names.join(", ") }),
  };
}

export function ExtractPage() {
  const query = useObject("extracts", useParams().id ?? "");
  return (
    <Loaded query={query}>
      {(job) => (
        <JobPage
          kind="extracts"
          job={job}
          facts={factsOf(job)}
          tabs={{
            Tables: <TablesTab kind="extracts" job={job} />,
            Operations: <OperationsTab kind="extracts" id={job.id} />,
            Scopes: <JobScopes kind="extracts" job={job} />,
            Rules: <RulesTab job={job} />,
            Consistency: <ConsistencyTab kind="extracts" job={job} />,
          }}
        />
      )}
    </Loaded>
  );
}
