import { Checkbox, Group, Text } from "@mantine/core";
import { useState } from "react";
import { useNavigate } from "react-router";
import { api, bodyOf } from "../api/client";
import { deleteObject, singular } from "../api/objects";
import type { Job, JobKind } from "../api/types";
import { ConfirmButton } from "../ui/ConfirmButton";
import { Panel } from "../ui/Panel";
import { isRunning } from "./jobs";

const ENDPOINT_GOES = "Its endpoint goes, so engines that use it lose their catalog.";
const SLOT_GOES = "Its slot and publication in PostgreSQL are dropped.";
const SLOT_STAYS = "Its slot stays, and holds back PostgreSQL's log until you drop it.";

export function DeleteJob({ kind, job }: { kind: JobKind; job: Job }) {
  const navigate = useNavigate();
  const [keepsSlot, setKeepsSlot] = useState(false);
  const hasSlot = "namespace" in job && Boolean(job.source.postgres);
  const consequence = [
    "Its settings and history are deleted.",
    kind === "failover-groups" && ENDPOINT_GOES,
    hasSlot && (keepsSlot ? SLOT_STAYS : SLOT_GOES),
    "No table or file is touched.",
  ]
    .filter(Boolean)
    .join(" ");

  async function deleteAndLeave() {
    const params = { path: { id: job.id }, query: { keep_slot: keepsSlot } };
    await (hasSlot ? bodyOf(api.DELETE("/api/v1/streams/{id}", { params })) : deleteObject(kind, job.id));
    await navigate(`/${kind}`, { replace: true });
  }
  return (
    <Panel title={`Delete this ${singular(kind)}`}>
      <Text size="sm">
        {consequence} {isRunning(job.status) && "Stop it first."}
      </Text>
      {hasSlot && (
        <Checkbox
          label="Keep the slot: the source is gone"
          checked={keepsSlot}
          onChange={(event) => setKeepsSlot(event.target.checked)}
        />
      )}
      <Group>
        <ConfirmButton
          verb="Delete"
          subject={job.name}
          consequence={consequence}
          action={deleteAndLeave}
          variant="filled"
          color="red"
          size="sm"
          disabled={isRunning(job.status)}
        />
      </Group>
    </Panel>
  );
}
