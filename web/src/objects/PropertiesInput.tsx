import { ActionIcon, Button, Fieldset, Group, Stack, Text, TextInput } from "@mantine/core";
import { IconPlus, IconX } from "@tabler/icons-react";
import type { Properties } from "../api/types";

export interface PropertyRow {
  key: string;
  value: string;
  hint?: string;
}

const SECRET_KEY = /secret|password|token$|^credential$|credentials-key|account.key|connection-string|sse\.key/i;

export function rowsOf(properties: Properties = {}): PropertyRow[] {
  return Object.entries(properties).map(([key, value]) => ({ key, value }));
}

export function propertiesOf(rows: PropertyRow[]): Properties {
  return Object.fromEntries(
    rows.filter((row) => row.key.trim() && row.value).map((row) => [row.key.trim(), row.value]),
  );
}

/** Replaces the suggestions that were left empty with new ones, from names and their hints. */
export function withSuggestions(rows: PropertyRow[], hints: Record<string, string> = {}): PropertyRow[] {
  const filled = rows.filter((row) => row.value);
  return [
    ...Object.entries(hints).map(([key, hint]) => ({ key, value: "", ...filled.find((row) => row.key === key), hint })),
    ...filled.filter((row) => !Object.hasOwn(hints, row.key)),
  ];
}

export function PropertiesInput({
  value: rows,
  onChange,
}: {
  value: PropertyRow[];
  onChange: (rows: PropertyRow[]) => void;
}) {
  return (
    <Fieldset legend="Properties">
      <Stack gap="xs">
        {rows.map((row, index) => (
          <Group key={index} gap="xs" wrap="nowrap">
            <TextInput
              flex={2}
              aria-label={`Name of property ${index + 1}`}
              placeholder="Name"
              required={row.value !== ""}
              value={row.key}
              onChange={(event) => onChange(rows.with(index, { ...row, key: event.target.value }))}
            />
            <TextInput
              flex={3}
              aria-label={`Value of ${row.key || `property ${index + 1}`}`}
              placeholder={row.hint ?? "Value"}
              type={SECRET_KEY.test(row.key) ? "password" : "text"}
              autoComplete={SECRET_KEY.test(row.key) ? "new-password" : "off"}
              value={row.value}
              onChange={(event) => onChange(rows.with(index, { ...row, value: event.target.value }))}
            />
            <ActionIcon
              variant="subtle"
              color="gray"
              aria-label={`Remove ${row.key || `property ${index + 1}`}`}
              onClick={() => onChange(rows.toSpliced(index, 1))}
            >
              <IconX size={16} />
            </ActionIcon>
          </Group>
        ))}
        <Group justify="space-between">
          <Button
            variant="default"
            size="xs"
            leftSection={<IconPlus size={14} aria-hidden />}
            onClick={() => onChange([...rows, { key: "", value: "" }])}
          >
            Add property
          </Button>
          <Text size="xs" c="dimmed">
            Empty ones are left out. Secrets are never shown again.
          </Text>
        </Group>
      </Stack>
    </Fieldset>
  );
}
