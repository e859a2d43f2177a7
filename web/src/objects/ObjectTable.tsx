import { Group } from "@mantine/core";
import { deleteObject, singular, useObjects } from "../api/objects";
import type { Kind, Stored } from "../api/types";
import { useMayChange } from "../session/session";
import { ConfirmButton } from "../ui/ConfirmButton";
import { DataTable, type Column } from "../ui/DataTable";
import { capitalized } from "../ui/format";
import { Loaded } from "../ui/Loaded";
import { Panel } from "../ui/Panel";
import { TextLink } from "../ui/TextLink";
import { EditButton } from "./ObjectDialog";

interface Props<Of extends Kind> {
  kind: Of;
  /** Those between the name and the actions. */
  columns: Column<Stored<Of>>[];
  linkOf?: (object: Stored<Of>) => string;
}

export function ObjectTable<Of extends Kind>({ kind, columns, linkOf }: Props<Of>) {
  const mayChange = useMayChange(kind);
  const name: Column<Stored<Of>> = {
    title: "Name",
    cell: (object) => (linkOf ? <TextLink to={linkOf(object)}>{object.name}</TextLink> : object.name),
  };
  const actions: Column<Stored<Of>> = {
    title: "Actions",
    kind: "number",
    cell: (object) => (
      <Group gap={6} justify="flex-end" wrap="nowrap">
        <EditButton kind={kind} object={object} />
        <ConfirmButton
          verb="Delete"
          subject={object.name}
          consequence={`The service forgets this ${singular(kind)}. No table or file is touched.`}
          action={() => deleteObject(kind, object.id)}
        />
      </Group>
    ),
  };
  return (
    <Panel>
      <Loaded query={useObjects(kind)}>
        {(objects) => (
          <DataTable
            label={capitalized(kind)}
            rows={objects}
            keyOf={(object) => object.id}
            linkOf={linkOf}
            columns={[name, ...columns, ...(mayChange ? [actions] : [])]}
            empty={`There are no ${kind} yet.`}
          />
        )}
      </Loaded>
    </Panel>
  );
}
