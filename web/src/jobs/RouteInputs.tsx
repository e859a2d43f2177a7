import type { Catalog, Migration, Replication } from "../api/types";
import { CatalogInput } from "../objects/ReferenceInputs";
import { Choice } from "../ui/Choice";
import { MODES } from "./labels";

/** The first values of the fields that the forms of a replication and a migration share. */
export function routeFields(stored: Replication | Migration | undefined) {
  return {
    name: stored?.name ?? "",
    source: stored?.source ?? "",
    target: stored?.target ?? "",
    mode: stored?.mode ?? "one-time",
    include: stored?.include ?? [],
    exclude: stored?.exclude ?? [],
    mappings: stored?.mappings ?? [],
    start: !stored,
  };
}

interface Route {
  source: string;
  target: string;
  mode: keyof typeof MODES;
}

interface Props {
  sourceLabel: string;
  sourceType?: Catalog["type"];
  value: Route;
  onChange: (changes: Partial<Route>) => void;
}

/** Three cells of a grid: the source, a target that differs from it, and the mode. */
export function RouteInputs({ sourceLabel, sourceType, value, onChange }: Props) {
  return (
    <>
      <CatalogInput
        label={sourceLabel}
        required
        type={sourceType}
        value={value.source}
        onChange={(source) => onChange({ source, target: value.target === source ? "" : value.target })}
      />
      <CatalogInput
        label="Target"
        required
        except={value.source}
        value={value.target}
        onChange={(target) => onChange({ target })}
      />
      <Choice
        label="Mode"
        options={MODES}
        value={value.mode}
        onChange={(mode) => onChange({ mode: mode as Route["mode"] })}
      />
    </>
  );
}
