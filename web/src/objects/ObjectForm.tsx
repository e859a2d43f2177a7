import { Box, Button, Group, Stack } from "@mantine/core";
import type { ReactNode } from "react";
import { saveObject, singular } from "../api/objects";
import { refreshCatalogQueries, useChange } from "../api/queries";
import type { Draft, Kind, Stored } from "../api/types";
import { Form } from "../ui/Form";
import { Problem } from "../ui/Problem";

export interface FormProps<Of extends Kind> {
  /** Absent for a new object. */
  stored?: Stored<Of>;
  onSaved: (saved: Stored<Of>) => void;
  onCancel: () => void;
}

interface Props<Of extends Kind> extends FormProps<Of> {
  kind: Of;
  draft: Draft<Of>;
  /** Goes beside the buttons. */
  option?: ReactNode;
  children: ReactNode;
}

export function ObjectForm<Of extends Kind>({ kind, draft, stored, onSaved, onCancel, option, children }: Props<Of>) {
  const save = useChange(() => saveObject(kind, draft, stored?.id));
  function finish(saved: Stored<Of>) {
    onSaved(saved);
    if (kind === "catalogs" || kind === "warehouses") void refreshCatalogQueries();
  }
  return (
    <Form onSubmit={() => save.mutate(undefined, { onSuccess: finish })}>
      {children}
      <Stack gap="xs" className="dialog-footer">
        <Problem title={`Cannot save the ${singular(kind)}`} error={save.error} />
        <Group gap="xs">
          <Box mr="auto">{option}</Box>
          <Button variant="default" onClick={onCancel}>
            Cancel
          </Button>
          <Button type="submit" loading={save.isPending}>
            {stored ? "Save" : "Create"}
          </Button>
        </Group>
      </Stack>
    </Form>
  );
}
