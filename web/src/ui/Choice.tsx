import { Group, Radio } from "@mantine/core";

interface Props {
  label: string;
  /** Each value's label. */
  options: Record<string, string>;
  value: string;
  onChange: (value: string) => void;
}

export function Choice({ options, ...group }: Props) {
  return (
    <Radio.Group {...group}>
      <Group mt={6}>
        {Object.entries(options).map(([value, label]) => (
          <Radio key={value} value={value} label={label} />
        ))}
      </Group>
    </Radio.Group>
  );
}
