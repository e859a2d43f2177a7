import { Box, Group, Text } from "@mantine/core";
import type { ReactNode } from "react";

export function Facts({ facts }: { facts: Record<string, ReactNode> }) {
  return (
    <Group component="dl" m={0} align="flex-start" style={{ gap: "0.75rem 2.5rem" }}>
      {Object.entries(facts).map(([label, value]) => (
        <div key={label}>
          <Text component="dt" size="xs" c="dimmed">
            {label}
          </Text>
          <Box component="dd" m={0} className="message">
            {value}
          </Box>
        </div>
      ))}
    </Group>
  );
}
