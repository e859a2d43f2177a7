import { Select, SimpleGrid, TextInput } from "@mantine/core";
import { api, bodyOf } from "../api/client";
import type { Catalog } from "../api/types";
import { AccessTest } from "../objects/AccessTest";
import { ObjectForm, type FormProps } from "../objects/ObjectForm";
import { PropertiesInput, propertiesOf, rowsOf, withSuggestions } from "../objects/PropertiesInput";
import { WarehouseInput } from "../objects/ReferenceInputs";
import { useFields } from "../ui/Form";
import { CATALOG_TYPES } from "./catalogTypes";

export function CatalogForm(props: FormProps<"catalogs">) {
  const { stored } = props;
  const { values, set, text, choice } = useFields({
    name: stored?.name ?? "",
    type: stored?.type ?? "hive",
    warehouse: stored?.warehouse,
    properties: withSuggestions(rowsOf(stored?.properties), CATALOG_TYPES[stored?.type ?? "hive"].hints),
  });
  const draft = { ...values, id: stored?.id, properties: propertiesOf(values.properties) };
  const setType = (type: Catalog["type"]) =>
    set({ type, properties: withSuggestions(values.properties, CATALOG_TYPES[type].hints) });

  return (
    <ObjectForm kind="catalogs" draft={draft} {...props}>
      <SimpleGrid cols={2}>
        <TextInput label="Name" required data-autofocus {...text("name")} />
        <Select
          label="Type"
          required
          data={Object.entries(CATALOG_TYPES).map(([value, { label }]) => ({ value, label }))}
          value={values.type}
          onChange={(type) => setType(type as Catalog["type"])}
        />
      </SimpleGrid>
      <WarehouseInput
        label="Warehouse"
        description="Where its tables lie. A target needs one."
        required={values.type === "hadoop"}
        {...choice("warehouse")}
      />
      <PropertiesInput {...choice("properties")} />
      <AccessTest
        label="Test connection"
        asTargetLabel="As a target: it need not exist yet"
        draft={draft}
        test={(body, may_be_new) =>
          bodyOf(api.POST("/api/v1/tests/catalog", { params: { query: { may_be_new } }, body }))
        }
      />
    </ObjectForm>
  );
}
