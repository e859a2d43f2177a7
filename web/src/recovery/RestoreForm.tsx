import { Button, Checkbox, Group, Text, TextInput } from "@mantine/core";
import { useNavigate } from "react-router";
import type { RestoredTable, RestoreOptions } from "../api/types";
import { useTrial } from "../objects/useTrial";
import { useHasRole } from "../session/session";
import { ConfirmButton } from "../ui/ConfirmButton";
import { Form } from "../ui/Form";
import { countOf } from "../ui/format";
import { Panel } from "../ui/Panel";
import { Problem } from "../ui/Problem";
import { useUrlState } from "../ui/url";
import { MOMENT_INPUT } from "./MomentPanel";
import { isOneTable } from "./renaming";
import { momentOf, optionsIn, previewRestore, startRestore, type RestorableJob } from "./restore";
import { RestoredTables } from "./RestoredTables";

function consequenceOf(options: RestoreOptions, source: string, refused: number) {
  return [
    `serac writes to ${source}, as of ${momentOf(options)}.`,
    options.overwrite
      ? "A table that has the name is replaced and kept under a dated name, so its later commits leave the table that engines read."
      : "No table is replaced.",
    ...(refused > 0 ? [`The preview refused ${countOf(refused, "other table")}.`] : []),
  ].join(" ");
}

export function RestoreForm({ job }: { job: RestorableJob }) {
  const url = useUrlState();
  const navigate = useNavigate();
  const mayRestore = useHasRole("admin");
  const options = optionsIn(url);
  const preview = useTrial(options, (body, signal) => previewRestore(job, body, signal));
  const plan = preview.outcome;
  const count = (status: RestoredTable["status"]) => plan?.filter((table) => table.status === status).length ?? 0;

  const remedies = {
    retry: preview.run,
    "choose-time": () => document.getElementById(MOMENT_INPUT)?.focus(),
    include: () => url.go({ tables: null, snapshot: null }),
    overwrite() {
      url.replace({ overwrite: "yes" });
      preview.runWith({ ...options, overwrite: true });
    },
  };
  async function carryOut() {
    const { id } = await startRestore(job, options);
    await navigate(`/restore/${id}`);
  }

  return (
    <Panel title={`3. Restore to ${job.source}`}>
      <Form onSubmit={preview.run}>
        <TextInput
          label="New name"
          description={`To leave the present tables alone, such as ${isOneTable(options.scopes) ? "sales.earlier" : "back.*"}`}
          placeholder="The same name"
          maw={480}
          value={url.get("as")}
          onChange={(event) => url.replace({ as: event.target.value })}
        />
        <Checkbox
          label="Overwrite a table that has the name. It is kept under a dated one."
          checked={options.overwrite}
          onChange={(event) => url.replace({ overwrite: event.target.checked ? "yes" : null })}
        />
        <Group>
          <Button type="submit" variant={plan ? "default" : "filled"} loading={preview.isPending}>
            Preview
          </Button>
          <Text size="sm" c="dimmed">
            It writes nothing.{!mayRestore && " Only an admin can restore."}
          </Text>
        </Group>
      </Form>
      <Problem title="Cannot preview" error={preview.error} remedies={remedies} />
      {plan && <RestoredTables tables={plan} remedies={remedies} isPreview />}
      {mayRestore && count("replicated") > 0 && (
        <Group>
          <ConfirmButton
            verb="Restore"
            label={`Restore ${countOf(count("replicated"), "table")}`}
            subject={countOf(count("replicated"), "table")}
            consequence={consequenceOf(options, job.source, count("failed"))}
            action={carryOut}
            variant="filled"
            size="sm"
          />
        </Group>
      )}
    </Panel>
  );
}
