import { Button, Group, Text } from "@mantine/core";
import { patchObject, useObjects } from "../api/objects";
import { useChange } from "../api/queries";
import type { ScopedKind, ScopeReference, Stored } from "../api/types";
import { SCOPE_COLUMNS } from "../scopes/scopeColumns";
import { useMayChange } from "../session/session";
import { DataTable } from "../ui/DataTable";
import { Form, useFields } from "../ui/Form";
import { Loaded } from "../ui/Loaded";
import { Panel } from "../ui/Panel";
import { Problem } from "../ui/Problem";
import { isRunning } from "./jobs";
import { ScopesInput } from "./ScopesInput";

interface Props {
  kind: ScopedKind;
  job: Stored<ScopedKind>;
}

function ScopesForm({ kind, job }: Props) {
  const { values, set } = useFields({ include: job.include ?? [], exclude: job.exclude ?? [] });
  const save = useChange(() => patchObject(kind, job.id, values));
  return (
    <Form onSubmit={save.mutate}>
      <ScopesInput kind={kind} value={values} onChange={set} />
      <Problem title="Cannot save the scopes" error={save.error} />
      <Group>
        <Button type="submit" loading={save.isPending}>
          Save scopes
        </Button>
        {isRunning(job.status) && (
          <Text size="sm" c="dimmed">
            The job restarts with them.
          </Text>
        )}
      </Group>
    </Form>
  );
}

/** A name that no scope has is `namespace.table`, with * for any characters. */
function fieldsOfShorthand(shorthand: string) {
  const text = shorthand.endsWith(".**") ? `${shorthand}.*` : shorthand;
  const dot = text.lastIndexOf(".");
  const name = text.slice(dot + 1);
  const [table, pattern] = name.includes("*") ? [undefined, name] : [name, undefined];
  return { namespace: text.slice(0, dot), table, pattern };
}

export function JobScopes({ kind, job }: Props) {
  const mayChange = useMayChange(kind);
  const query = useObjects("scopes");
  function rowOf(use: string, scope: ScopeReference) {
    if (typeof scope !== "string") return { use, name: "–", ...scope };
    return { use, name: "–", ...(query.data?.find(({ name }) => name === scope) ?? fieldsOfShorthand(scope)) };
  }
  return (
    <Panel>
      <Loaded query={query}>
        {() => (
          <DataTable
            label="Scopes"
            rows={[
              ...(job.include ?? []).map((scope) => rowOf("Inclusion", scope)),
              ...(job.exclude ?? []).map((scope) => rowOf("Exclusion", scope)),
            ]}
            empty="There are no scopes, so the job has every table."
            columns={[
              { title: "Name", cell: (scope) => scope.name },
              { title: "Use", cell: (scope) => scope.use },
              ...SCOPE_COLUMNS,
            ]}
          />
        )}
      </Loaded>
      {mayChange && <ScopesForm key={JSON.stringify([job.include, job.exclude])} kind={kind} job={job} />}
    </Panel>
  );
}
