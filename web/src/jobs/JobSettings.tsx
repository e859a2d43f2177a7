import { Button, Group, SimpleGrid, Text, Textarea } from "@mantine/core";
import { useNavigate } from "react-router";
import { deleteObject, patchObject, singular } from "../api/objects";
import { useChange } from "../api/queries";
import type { Job, JobKind } from "../api/types";
import { ConfirmButton } from "../ui/ConfirmButton";
import { Form, useFields } from "../ui/Form";
import { Panel } from "../ui/Panel";
import { Problem } from "../ui/Problem";
import { isRunning } from "./jobs";
import { NameInput } from "./NameInput";

const SIDE_EFFECTS: Partial<Record<JobKind, string>> = {
  streams: "Its slot and publication in PostgreSQL are dropped.",
  "failover-groups": "Its endpoint goes, so engines that use it lose their catalog.",
};

const deletionOf = (kind: JobKind) =>
  ["Its settings and history are deleted.", SIDE_EFFECTS[kind], "No table or file is touched."]
    .filter(Boolean)
    .join(" ");

export function JobSettings({ kind, job }: { kind: JobKind; job: Job }) {
  const navigate = useNavigate();
  const { values, text } = useFields({ name: job.name, notes: job.notes ?? "" });
  const save = useChange(() => patchObject(kind, job.id, values));
  const isSaved = values.name === job.name && values.notes === (job.notes ?? "");

  async function deleteAndLeave() {
    await deleteObject(kind, job.id);
    await navigate(`/${kind}`, { replace: true });
  }
  return (
    <SimpleGrid cols={{ base: 1, md: 2 }} style={{ alignItems: "start" }}>
      <Panel title="Name and notes">
        <Form onSubmit={save.mutate}>
          <NameInput kind={kind} isStored {...text("name")} />
          <Textarea label="Notes" rows={3} {...text("notes")} />
          <Problem title="Cannot save" error={save.error} />
          <Group>
            <Button type="submit" loading={save.isPending}>
              Save
            </Button>
            <Text size="sm" c="dimmed" role="status">
              {save.isSuccess && isSaved && "Saved"}
            </Text>
          </Group>
        </Form>
      </Panel>
      <Panel title={`Delete this ${singular(kind)}`}>
        <Text size="sm">
          {deletionOf(kind)} {isRunning(job.status) && "Stop it first."}
        </Text>
        <Group>
          <ConfirmButton
            verb="Delete"
            subject={job.name}
            consequence={deletionOf(kind)}
            action={deleteAndLeave}
            variant="filled"
            color="red"
            size="sm"
            disabled={isRunning(job.status)}
          />
        </Group>
      </Panel>
    </SimpleGrid>
  );
}
