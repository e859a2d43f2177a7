import { Group, Text } from "@mantine/core";

export function Brand() {
  return (
    <Group gap="xs">
      <img src="/assets/logo.svg" alt="" width={28} height={28} />
      <Text fw={700} size="xl">
        serac
      </Text>
    </Group>
  );
}
