import { Button, Group, Text, ThemeIcon } from "@mantine/core";
import { IconCheck } from "@tabler/icons-react";
import { Link } from "react-router";
import { singular, useObjects } from "../api/objects";
import type { Kind } from "../api/types";
import { useMayChange } from "../session/session";
import { Panel } from "../ui/Panel";

interface StepProps {
  number: number;
  kind: Kind;
  needed: number;
  title: string;
  why: string;
}

function Step({ number, kind, needed, title, why }: StepProps) {
  const count = useObjects(kind).data?.length ?? 0;
  const mayChange = useMayChange(kind);
  const isDone = count >= needed;
  return (
    <Group wrap="nowrap" py="xs">
      <ThemeIcon radius="xl" size="lg" variant="light" color={isDone ? "green" : "blue"} fw={600}>
        {isDone ? <IconCheck size={18} role="img" aria-label="Done" /> : number}
      </ThemeIcon>
      <div style={{ flex: 1 }}>
        <Text fw={600}>{title}</Text>
        <Text size="sm" c="dimmed">
          {why} {count > 0 && !isDone && `You have ${count} of ${needed}.`}
        </Text>
      </div>
      {mayChange && (
        <Button component={Link} to={`/${kind}?${singular(kind)}=new`} variant={isDone ? "default" : "light"} w={160}>
          New {singular(kind)}
        </Button>
      )}
    </Group>
  );
}

export function FirstSteps() {
  return (
    <Panel title="Nothing is replicated yet. Four steps set it up.">
      <Step
        number={1}
        kind="warehouses"
        needed={2}
        title="Add two warehouses"
        why="Where the tables lie, and where their copies will."
      />
      <Step
        number={2}
        kind="catalogs"
        needed={2}
        title="Connect two catalogs"
        why="The source is only ever read. The target gets the replicas."
      />
      <Step
        number={3}
        kind="scopes"
        needed={1}
        title="Define a scope"
        why="Which tables to copy, by name or by pattern."
      />
      <Step
        number={4}
        kind="replications"
        needed={1}
        title="Start a replication"
        why="Once, or continuously. You can preview it first."
      />
    </Panel>
  );
}
