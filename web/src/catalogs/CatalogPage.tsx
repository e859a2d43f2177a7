import { useParams } from "react-router";
import { useObject } from "../api/objects";
import { EditButton, ObjectDialog } from "../objects/ObjectDialog";
import { warehouseLabel } from "../objects/references";
import { Facts } from "../ui/Facts";
import { Loaded } from "../ui/Loaded";
import { Page } from "../ui/Page";
import { Panel } from "../ui/Panel";
import { UrlTabs } from "../ui/UrlTabs";
import { CatalogForm } from "./CatalogForm";
import { CATALOG_TYPES } from "./catalogTypes";
import { Content } from "./Content";
import { PropertiesTable } from "./PropertiesTable";

export function CatalogPage() {
  const query = useObject("catalogs", useParams().id ?? "");
  return (
    <Loaded query={query}>
      {(catalog) => (
        <Page
          title={catalog.name}
          parent={{ label: "Catalogs", to: "/catalogs" }}
          actions={<EditButton kind="catalogs" object={catalog} size="sm" />}
        >
          <UrlTabs
            tabs={{
              Content: <Content catalog={catalog.id} />,
              Connection: (
                <Panel>
                  <Facts
                    facts={{
                      Type: CATALOG_TYPES[catalog.type].label,
                      Warehouse: warehouseLabel(catalog.warehouse) || "None",
                    }}
                  />
                  <PropertiesTable properties={catalog.properties} />
                </Panel>
              ),
            }}
          />
          <ObjectDialog kind="catalogs" form={CatalogForm} />
        </Page>
      )}
    </Loaded>
  );
}
