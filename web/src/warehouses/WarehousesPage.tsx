import { NewButton, ObjectDialog } from "../objects/ObjectDialog";
import { ObjectTable } from "../objects/ObjectTable";
import { Page } from "../ui/Page";
import { WarehouseForm } from "./WarehouseForm";

export function WarehousesPage() {
  return (
    <Page
      title="Warehouses"
      description="Named storage locations, with the properties that reach them."
      actions={<NewButton kind="warehouses" />}
    >
      <ObjectTable
        kind="warehouses"
        columns={[
          { title: "Location", kind: "path", cell: (warehouse) => warehouse.location },
          {
            title: "Properties",
            kind: "path",
            cell: (warehouse) => Object.keys(warehouse.properties).join(", ") || "–",
          },
        ]}
      />
      <ObjectDialog kind="warehouses" form={WarehouseForm} />
    </Page>
  );
}
