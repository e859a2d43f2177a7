import { Stack, Tabs } from "@mantine/core";
import type { ReactNode } from "react";
import { useNavigate } from "react-router";
import { useUrlState } from "./url";

interface Props {
  tabs: Record<string, ReactNode>;
  /** For tabs inside a tab. Without it, a change of tab drops the rest of the query, which was the last tab's. */
  parameter?: string;
}

const slugOf = (label: string) => label.toLowerCase().replaceAll(" ", "-");

export function UrlTabs({ tabs, parameter }: Props) {
  const url = useUrlState();
  const navigate = useNavigate();
  const slugs = Object.keys(tabs).map(slugOf);
  const chosen = slugs.find((slug) => slug === url.get(parameter ?? "tab")) ?? slugs[0];
  return (
    <Tabs
      value={chosen}
      keepMounted={false}
      onChange={(slug) => void navigate(parameter ? url.linkTo({ [parameter]: slug }) : `?tab=${slug}`)}
    >
      <Tabs.List mb="md">
        {Object.keys(tabs).map((label) => (
          <Tabs.Tab key={label} value={slugOf(label)}>
            {label}
          </Tabs.Tab>
        ))}
      </Tabs.List>
      {Object.entries(tabs).map(([label, content]) => (
        <Tabs.Panel key={label} value={slugOf(label)}>
          <Stack>{content}</Stack>
        </Tabs.Panel>
      ))}
    </Tabs>
  );
}
