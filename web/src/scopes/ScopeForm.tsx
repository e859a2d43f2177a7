import { Autocomplete, Fieldset, SimpleGrid, Stack, TextInput } from "@mantine/core";
import { useNames, useObjects } from "../api/objects";
import { useContents } from "../catalogs/useContents";
import { ObjectForm, type FormProps } from "../objects/ObjectForm";
import { CatalogInput } from "../objects/ReferenceInputs";
import { namespaceOf } from "../objects/references";
import { Choice } from "../ui/Choice";
import { useFields } from "../ui/Form";
import { Matches } from "./Matches";

export function ScopeForm(props: FormProps<"scopes">) {
  const { stored } = props;
  const { values, text, choice } = useFields({
    name: stored?.name ?? "",
    namespace: stored ? namespaceOf(stored) : "",
    by: stored?.table === undefined ? ("pattern" as const) : ("table" as const),
    table: stored?.table ?? "",
    pattern: stored?.pattern ?? ".*",
    catalog: "",
  });
  const firstSource = useObjects("replications").data?.[0]?.source;
  const firstCatalog = useNames("catalogs")[0];
  const catalog = values.catalog || (firstSource ?? firstCatalog ?? "");
  const namespaces = useContents(catalog, "").data?.namespaces;

  // A level may hold a dot, which only the stored list of levels can tell.
  const namespace = stored && namespaceOf(stored) === values.namespace ? stored.namespace : values.namespace;
  const draft = { name: values.name, namespace, [values.by]: values[values.by] };

  return (
    <ObjectForm kind="scopes" draft={draft} {...props}>
      <SimpleGrid cols={2}>
        <TextInput label="Name" required data-autofocus {...text("name")} />
        <Autocomplete label="Namespace" required data={namespaces} limit={20} {...choice("namespace")} />
        <Choice label="Select tables" options={{ table: "By Name", pattern: "By Pattern" }} {...choice("by")} />
        {values.by === "table" ? (
          <TextInput label="Table" required {...text("table")} />
        ) : (
          <TextInput
            label="Pattern"
            description="A regular expression for the whole name, case-sensitive"
            required
            {...text("pattern")}
          />
        )}
      </SimpleGrid>
      <Fieldset legend="Tables that match">
        <Stack gap="xs">
          <CatalogInput
            label="In catalog"
            description="Only for this list: a scope works with any catalog."
            {...choice("catalog")}
            value={catalog}
          />
          <Matches catalog={catalog} namespace={values.namespace} by={values.by} text={values[values.by]} />
        </Stack>
      </Fieldset>
    </ObjectForm>
  );
}
