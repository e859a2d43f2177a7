import { SimpleGrid, Stack, Text, TextInput } from "@mantine/core";
import { useObjects } from "../api/objects";
import type { MappingSide } from "../api/types";
import { ObjectForm, type FormProps } from "../objects/ObjectForm";
import { WarehouseInput } from "../objects/ReferenceInputs";
import { sideLabel } from "../objects/references";
import { useFields } from "../ui/Form";

interface SideProps {
  side: string;
  value: MappingSide;
  onChange: (value: MappingSide) => void;
}

function SideInput({ side, value, onChange }: SideProps) {
  const location = useObjects("warehouses").data?.find(({ name }) => name === value.warehouse)?.location;
  return (
    <Stack gap="xs">
      <WarehouseInput
        label={`${side} warehouse`}
        required
        value={value.warehouse}
        onChange={(warehouse = "") => onChange({ ...value, warehouse })}
      />
      <TextInput
        label={`${side} path`}
        description="Inside the warehouse; empty for all of it"
        value={value.path ?? ""}
        onChange={(event) => onChange({ ...value, path: event.target.value })}
      />
      <Text c="dimmed" size="xs" className="path">
        {location && sideLabel({ ...value, warehouse: location })}
      </Text>
    </Stack>
  );
}

export function MappingForm(props: FormProps<"mappings">) {
  const { stored } = props;
  const { values, text, choice } = useFields({
    name: stored?.name ?? "",
    source: stored?.source ?? { warehouse: "" },
    target: stored?.target ?? { warehouse: "" },
  });
  return (
    <ObjectForm kind="mappings" draft={values} {...props}>
      <TextInput label="Name" required data-autofocus {...text("name")} />
      <SimpleGrid cols={2}>
        <SideInput side="Source" {...choice("source")} />
        <SideInput side="Target" {...choice("target")} />
      </SimpleGrid>
    </ObjectForm>
  );
}
