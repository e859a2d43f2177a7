import { Card, Group, Stack, Title } from "@mantine/core";
import type { ReactNode } from "react";

export function Panel({ title, actions, children }: { title?: string; actions?: ReactNode; children: ReactNode }) {
  return (
    <Card component="section" aria-label={title}>
      <Stack gap="sm">
        {title && (
          <Group justify="space-between">
            <Title order={2} className="message">
              {title}
            </Title>
            <Group gap="xs">{actions}</Group>
          </Group>
        )}
        {children}
      </Stack>
    </Card>
  );
}
