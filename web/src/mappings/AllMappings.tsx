import { Group, Text } from "@mantine/core";
import { useObjects } from "../api/objects";
import type { MappedKind, Stored } from "../api/types";
import { NewButton, ObjectDialog } from "../objects/ObjectDialog";
import { ObjectTable } from "../objects/ObjectTable";
import { sideLabel } from "../objects/references";
import { MappingForm } from "./MappingForm";

export function AllMappings() {
  const lists = [useObjects("replications"), useObjects("migrations"), useObjects("failover-groups")];
  const jobs = lists.flatMap<Stored<MappedKind>>(({ data }) => data ?? []);
  const usersOf = (name: string) => jobs.filter((job) => job.mappings?.includes(name)).map((job) => job.name);
  return (
    <>
      <Group justify="space-between">
        <Text size="sm" c="dimmed">
          The source's warehouse becomes the target's by itself. Add a mapping for files that lie elsewhere.
        </Text>
        <NewButton kind="mappings" size="xs" />
      </Group>
      <ObjectTable
        kind="mappings"
        columns={[
          { title: "Source", kind: "path", cell: (mapping) => sideLabel(mapping.source) },
          { title: "Target", kind: "path", cell: (mapping) => sideLabel(mapping.target) },
          { title: "Used by", cell: (mapping) => usersOf(mapping.name).join(", ") || "–" },
        ]}
      />
      <ObjectDialog kind="mappings" form={MappingForm} />
    </>
  );
}
