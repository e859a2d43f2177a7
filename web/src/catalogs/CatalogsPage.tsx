import { NewButton, ObjectDialog } from "../objects/ObjectDialog";
import { ObjectTable } from "../objects/ObjectTable";
import { warehouseLabel } from "../objects/references";
import { Page } from "../ui/Page";
import { CatalogForm } from "./CatalogForm";
import { CATALOG_TYPES } from "./catalogTypes";

export function CatalogsPage() {
  return (
    <Page
      title="Catalogs"
      description="Connections to Iceberg catalogs. Open one to browse its tables."
      actions={<NewButton kind="catalogs" />}
    >
      <ObjectTable
        kind="catalogs"
        linkOf={(catalog) => `/catalogs/${catalog.id}`}
        columns={[
          { title: "Type", cell: (catalog) => CATALOG_TYPES[catalog.type].label },
          { title: "URI", kind: "path", cell: (catalog) => catalog.properties.uri ?? "–" },
          { title: "Warehouse", kind: "message", cell: (catalog) => warehouseLabel(catalog.warehouse) || "–" },
        ]}
      />
      <ObjectDialog kind="catalogs" form={CatalogForm} />
    </Page>
  );
}
