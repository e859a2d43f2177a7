import { Group } from "@mantine/core";
import { JobsPage } from "../jobs/JobsPage";
import { TABLES_AND_LAG, type JobList } from "../jobs/JobsTable";
import { StateBadge } from "../ui/StateBadge";
import { Time } from "../ui/Time";
import { GroupForm } from "./GroupForm";

export const GROUPS: JobList<"failover-groups"> = {
  kind: "failover-groups",
  columns: [
    {
      title: "Primary → secondary",
      cell: ({ status: { group } }) => (
        <Group gap="xs">
          {group.primary} → {group.secondary}
          {group.state === "split" || group.state === "switching" ? (
            <StateBadge state={group.state} />
          ) : (
            group.secondary_state !== "ready" && <StateBadge state={group.secondary_state} />
          )}
        </Group>
      ),
    },
    ...TABLES_AND_LAG,
    {
      title: "Replication timestamp",
      kind: "number",
      cell: ({ status }) => <Time ms={status.group.replicated_through_ms} />,
    },
  ],
};

export function GroupsPage() {
  return (
    <JobsPage
      list={GROUPS}
      description="Two catalogs behind one Iceberg REST endpoint. Either can be the primary."
      form={GroupForm}
    />
  );
}
