import { Button, Group, Select } from "@mantine/core";
import { useState } from "react";
import { patchObject, useObjects } from "../api/objects";
import { useChange } from "../api/queries";
import type { MappedKind, MappingReference, Stored } from "../api/types";
import { MappingForm } from "../mappings/MappingForm";
import { EditButton, NewButton, ObjectDialog } from "../objects/ObjectDialog";
import { mappingLabel, sideLabel } from "../objects/references";
import { useMayChange } from "../session/session";
import { ConfirmButton } from "../ui/ConfirmButton";
import { DataTable, type Column } from "../ui/DataTable";
import { Loaded } from "../ui/Loaded";
import { Panel } from "../ui/Panel";
import { Problem } from "../ui/Problem";
import { TextLink } from "../ui/TextLink";

export function MappingsTab({ kind, job }: { kind: MappedKind; job: Stored<MappedKind> }) {
  const mayChange = useMayChange(kind);
  const query = useObjects("mappings");
  const [chosen, setChosen] = useState<string | null>(null);
  const associated = job.mappings ?? [];
  const setMappings = (mappings: MappingReference[]) => patchObject(kind, job.id, { mappings });
  const associate = useChange((name: string) => setMappings([...associated, name]));

  const stored = (reference: MappingReference) => query.data?.find(({ name }) => name === reference);
  function side(reference: MappingReference, which: "source" | "target") {
    const fields = typeof reference === "string" ? stored(reference) : reference;
    return fields && sideLabel(fields[which]);
  }
  const columns: Column<MappingReference>[] = [
    {
      title: "Name",
      cell: (reference) =>
        typeof reference === "string" ? <TextLink to="/replications?tab=location-mappings">{reference}</TextLink> : "–",
    },
    { title: "Source", kind: "path", cell: (reference) => side(reference, "source") },
    { title: "Target", kind: "path", cell: (reference) => side(reference, "target") },
  ];
  const actions: Column<MappingReference> = {
    title: "Actions",
    kind: "number",
    cell(reference) {
      const mapping = stored(reference);
      return (
        <Group gap={6} justify="flex-end" wrap="nowrap">
          {mapping && <EditButton kind="mappings" object={mapping} />}
          <ConfirmButton
            verb="Remove"
            subject={mappingLabel(reference)}
            consequence="This job no longer uses the mapping. A table with files that only it covers will fail."
            action={() => setMappings(associated.filter((other) => other !== reference))}
          />
        </Group>
      );
    },
  };
  return (
    <Panel>
      {mayChange && (
        <Group gap="xs">
          <Select
            size="xs"
            aria-label="Mapping to associate"
            placeholder="Choose a mapping"
            data={query.data?.map(({ name }) => name).filter((name) => !associated.includes(name))}
            value={chosen}
            onChange={setChosen}
          />
          <Button
            size="xs"
            variant="default"
            mr="auto"
            disabled={!chosen}
            loading={associate.isPending}
            onClick={() => chosen && associate.mutate(chosen, { onSuccess: () => setChosen(null) })}
          >
            Associate
          </Button>
          <NewButton kind="mappings" size="xs" />
        </Group>
      )}
      <Problem title="Cannot associate the mapping" error={associate.error} />
      <Loaded query={query}>
        {() => (
          <DataTable
            label="Mappings"
            rows={associated}
            keyOf={mappingLabel}
            columns={mayChange ? [...columns, actions] : columns}
            empty="No mapping is associated. The source's warehouse becomes the target's without one."
          />
        )}
      </Loaded>
      <ObjectDialog kind="mappings" form={MappingForm} onCreated={({ name }) => associate.mutate(name)} />
    </Panel>
  );
}
