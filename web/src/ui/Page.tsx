import { Group, Stack, Text, Title } from "@mantine/core";
import type { ReactNode } from "react";
import { TextLink } from "./TextLink";

interface Props {
  title: string;
  parent?: { label: string; to: string };
  description?: string;
  badge?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

export function Page({ title, parent, description, badge, actions, children }: Props) {
  return (
    <Stack>
      <title>{`${title} · serac`}</title>
      <Group justify="space-between" wrap="nowrap">
        <div>
          {parent && <TextLink to={parent.to}>{parent.label}</TextLink>}
          <Group gap="sm">
            <Title order={1} className="message">
              {title}
            </Title>
            {badge}
          </Group>
          {description && (
            <Text c="dimmed" size="sm" className="message">
              {description}
            </Text>
          )}
        </div>
        <Group gap="xs" wrap="nowrap" flex="none">
          {actions}
        </Group>
      </Group>
      {children}
    </Stack>
  );
}
