import {
  ActionIcon,
  Anchor,
  AppShell,
  Box,
  Burger,
  Button,
  Group,
  NavLink,
  Text,
  useComputedColorScheme,
  useMantineColorScheme,
} from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { IconMoon, IconSun } from "@tabler/icons-react";
import { Outlet, NavLink as RouterLink } from "react-router";
import { useLiveUpdates } from "../api/live";
import { forgetToken } from "../api/token";
import { useHasRole, useSession } from "../session/session";
import { StateBadge } from "../ui/StateBadge";
import { Brand } from "./Brand";
import { NAVIGATION, type Section } from "./navigation";

function NavigationSection({ section, onNavigate }: { section: Section; onNavigate: () => void }) {
  if (!useHasRole(section.role)) return null;
  return (
    <Box mb="md">
      {section.title && (
        <Text size="xs" fw={600} c="dimmed" px="sm" mb={4}>
          {section.title}
        </Text>
      )}
      {section.links.map(({ label, to, icon: Icon }) => (
        <NavLink
          key={to}
          component={RouterLink}
          to={to}
          label={label}
          leftSection={<Icon size={18} aria-hidden />}
          onClick={onNavigate}
        />
      ))}
    </Box>
  );
}

function ColorSchemeSwitch() {
  const { setColorScheme } = useMantineColorScheme();
  const other = useComputedColorScheme() === "dark" ? "light" : "dark";
  return (
    <ActionIcon variant="default" size={30} aria-label={`Use ${other} colours`} onClick={() => setColorScheme(other)}>
      {other === "dark" ? <IconMoon size={16} /> : <IconSun size={16} />}
    </ActionIcon>
  );
}

export function Shell() {
  const session = useSession();
  const isConnected = useLiveUpdates();
  const [isMenuOpen, menu] = useDisclosure();
  return (
    <AppShell
      header={{ height: 56 }}
      navbar={{ width: 200, breakpoint: "sm", collapsed: { mobile: !isMenuOpen } }}
      padding="lg"
    >
      <AppShell.Header>
        <Anchor href="#content" className="skip-link">
          Skip to content
        </Anchor>
        <Group h="100%" px="lg" gap="sm" wrap="nowrap">
          <Burger opened={isMenuOpen} onClick={menu.toggle} hiddenFrom="sm" size="sm" aria-label="Menu" />
          <Brand />
          <Box ml="auto" role="status">
            <StateBadge state={isConnected ? "live" : "reconnecting"} />
          </Box>
          <Text size="sm" c="dimmed" visibleFrom="sm">
            {session.name === session.role ? session.name : `${session.name} (${session.role})`}
          </Text>
          <ColorSchemeSwitch />
          <Button variant="default" size="xs" onClick={forgetToken}>
            Sign out
          </Button>
        </Group>
      </AppShell.Header>
      <AppShell.Navbar p="sm" aria-label="Main">
        {NAVIGATION.map((section, index) => (
          <NavigationSection key={index} section={section} onNavigate={menu.close} />
        ))}
      </AppShell.Navbar>
      <AppShell.Main id="content">
        <Box maw={1600} mx="auto">
          <Outlet />
        </Box>
      </AppShell.Main>
    </AppShell>
  );
}
