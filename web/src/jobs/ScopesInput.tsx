import { SimpleGrid } from "@mantine/core";
import type { ScopeReference } from "../api/types";
import { ReferencesInput } from "../objects/ReferenceInputs";
import { scopeLabel } from "../objects/references";

interface Selection {
  include: ScopeReference[];
  exclude: ScopeReference[];
}

export function ScopesInput({
  value,
  onChange,
}: {
  value: Selection;
  onChange: (changes: Partial<Selection>) => void;
}) {
  return (
    <SimpleGrid cols={2}>
      <ReferencesInput
        label="Inclusion scopes"
        required
        kind="scopes"
        labelOf={scopeLabel}
        value={value.include}
        onChange={(include) => onChange({ include })}
      />
      <ReferencesInput
        label="Exclusion scopes"
        kind="scopes"
        labelOf={scopeLabel}
        value={value.exclude}
        onChange={(exclude) => onChange({ exclude })}
      />
    </SimpleGrid>
  );
}
