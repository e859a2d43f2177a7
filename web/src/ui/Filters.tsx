import { Select, TextInput } from "@mantine/core";
import { IconSearch } from "@tabler/icons-react";
import { capitalized } from "./format";
import { useUrlState } from "./url";

interface Props {
  label: string;
  parameter: string;
  /** The parameter that holds the page, which a new filter starts again from. */
  resets?: string;
}

export function TextFilter({ label, parameter, resets = "before" }: Props) {
  const url = useUrlState();
  return (
    <TextInput
      type="search"
      size="xs"
      miw={200}
      aria-label={label}
      placeholder={label}
      leftSection={<IconSearch size={14} aria-hidden />}
      value={url.get(parameter)}
      onChange={(event) => url.replace({ [parameter]: event.target.value, [resets]: null })}
    />
  );
}

export function ChoiceFilter({ label, parameter, resets = "before", choices }: Props & { choices: readonly string[] }) {
  const url = useUrlState();
  return (
    <Select
      size="xs"
      w={140}
      aria-label={label}
      data={[
        { value: "", label: `Any ${label.toLowerCase()}` },
        ...choices.map((value) => ({ value, label: capitalized(value) })),
      ]}
      value={url.get(parameter)}
      onChange={(value) => url.replace({ [parameter]: value, [resets]: null })}
    />
  );
}

export function chosenFrom<Choice extends string>(choices: readonly Choice[], value: string) {
  return choices.find((choice) => choice === value);
}
