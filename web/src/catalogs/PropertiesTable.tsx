import type { Properties } from "../api/types";
import { DataTable } from "../ui/DataTable";

export function PropertiesTable({ properties }: { properties: Properties }) {
  return (
    <DataTable
      label="Properties"
      rows={Object.entries(properties)}
      empty="There are no properties."
      columns={[
        { title: "Name", cell: ([name]) => name },
        { title: "Value", kind: "path", cell: ([, value]) => value },
      ]}
    />
  );
}
