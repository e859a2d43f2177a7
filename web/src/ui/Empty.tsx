import { Stack, Text } from "@mantine/core";
import { IconInbox } from "@tabler/icons-react";
import type { ReactNode } from "react";

export function Empty({ children }: { children: ReactNode }) {
  return (
    <Stack align="center" gap={4} py="xl" c="dimmed">
      <IconInbox size={28} stroke={1.5} aria-hidden />
      <Text size="sm" ta="center">
        {children}
      </Text>
    </Stack>
  );
}
