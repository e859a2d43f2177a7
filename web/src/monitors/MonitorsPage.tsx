import { useNavigate } from "react-router";
import { useObjects } from "../api/objects";
import type { Monitor } from "../api/types";
import { NewButton, ObjectDialog } from "../objects/ObjectDialog";
import { scopeLabel } from "../objects/references";
import { DataTable } from "../ui/DataTable";
import { Loaded } from "../ui/Loaded";
import { Page } from "../ui/Page";
import { Panel } from "../ui/Panel";
import { StateBadge } from "../ui/StateBadge";
import { TextLink } from "../ui/TextLink";
import { Time } from "../ui/Time";
import { MonitorForm } from "./MonitorForm";

const linkOf = (job: Monitor) => `/monitors/${job.id}`;

export function MonitorsPage() {
  const navigate = useNavigate();
  return (
    <Page
      title="Monitors"
      description="Jobs that record how a catalog's tables change, and copy nothing."
      actions={<NewButton kind="monitors" />}
    >
      <Panel>
        <Loaded query={useObjects("monitors")}>
          {(monitors) => (
            <DataTable
              label="Monitors"
              rows={monitors}
              keyOf={(job) => job.id}
              linkOf={linkOf}
              empty="There are no monitors yet."
              columns={[
                { title: "Name", cell: (job) => <TextLink to={linkOf(job)}>{job.name}</TextLink> },
                {
                  title: "Status",
                  cell: ({ status }) => <StateBadge state={status.poll_error ? "failing" : status.state} />,
                },
                { title: "Source", cell: (job) => job.source },
                { title: "Includes", cell: (job) => job.include.map(scopeLabel).join(", ") },
                { title: "Last poll", kind: "number", cell: (job) => <Time ms={job.status.polled_ms} /> },
              ]}
            />
          )}
        </Loaded>
      </Panel>
      <ObjectDialog kind="monitors" form={MonitorForm} onCreated={({ id }) => void navigate(id)} />
    </Page>
  );
}
