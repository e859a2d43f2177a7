import { Group, Text } from "@mantine/core";
import { api, bodyOf } from "../api/client";
import { useLiveQuery } from "../api/queries";
import type { components } from "../api/schema";
import { textOf } from "../fields/values";
import { CursorTable } from "../ui/CursorTable";
import { ChoiceFilter, TextFilter } from "../ui/Filters";
import { Folded } from "../ui/Folded";
import { capitalized } from "../ui/format";
import { useCursor } from "../ui/Pager";
import { Panel } from "../ui/Panel";
import { StateBadge } from "../ui/StateBadge";
import { Time } from "../ui/Time";
import { useUrlState } from "../ui/url";
import { AdminPage } from "./AdminPage";

type Entry = components["schemas"]["AuditEntry"];

const VERBS = [
  "create",
  "change",
  "delete",
  "start",
  "stop",
  "failover",
  "restore",
  "test",
  "rows",
  "apply",
  "sign-in",
  "sign-out",
];

/** For the verbs that are a route's last word, and do not read as one before an object. */
const PHRASES: Record<string, string> = {
  checks: "check",
  "cut-over": "cut over",
  "dismiss-losses": "dismiss the losses of",
  failover: "switch",
  "forget-slots": "forget the slots of",
  fsck: "check the tables of",
  move: "move tables from",
  purge: "purge a table of",
  restore: "restore from",
  rows: "read rows in",
  salvage: "salvage tables of",
};

function phraseOf(verb: string) {
  const plain = verb.replace(/^preview-/, "");
  return `${plain === verb ? "" : "preview: "}${PHRASES[plain] ?? plain}`;
}

/** An entry from an older version has only its request. */
function Action({ verb, object_kind, object_name, action }: Entry) {
  if (!verb) return <span className="path">{action}</span>;
  return (
    <span title={action}>
      {capitalized(phraseOf(verb))} {object_kind.replaceAll("-", " ").replace(/s$/, "")} <b>{object_name}</b>
    </span>
  );
}

/** What the request asked for, such as `hard: true`, besides the object's name. */
function optionsOf({ detail, verb, object_kind }: Entry) {
  // An object's fields are under `changes`.
  if (["create", "change"].includes(verb) && object_kind !== "tokens") return "";
  if (!detail.startsWith("{")) return detail;
  return Object.entries(JSON.parse(detail) as Record<string, unknown>)
    .filter(([key, value]) => key !== "name" && !["false", "[]", "{}", ""].includes(textOf(value)))
    .map(([key, value]) => `${key}: ${textOf(value)}`)
    .join(", ");
}

function Details(entry: Entry) {
  const changes = entry.changes.map((line) => (entry.verb === "create" ? line.replace("(unset) -> ", "") : line));
  const lines = [entry.error, optionsOf(entry), ...changes].filter(Boolean);
  return (
    <Folded
      lines={lines.map((line, index) => (
        <div key={index}>{line}</div>
      ))}
    />
  );
}

function AuditLog() {
  const cursor = useCursor();
  const url = useUrlState();
  const filters = { actor: url.get("actor"), object_name: url.get("object"), verb: url.get("verb") };
  const params = { query: { ...cursor.query, ...filters } };
  const query = useLiveQuery("audit", () => bodyOf(api.GET("/api/v1/audit", { params })), params);
  const seenVerbs = query.data?.items.map(({ verb }) => verb) ?? [];
  return (
    <Panel>
      <Group gap="xs">
        <TextFilter label="Exact person or token" parameter="actor" />
        <TextFilter label="Exact object name" parameter="object" />
        <ChoiceFilter
          label="Action"
          parameter="verb"
          choices={[...new Set([...VERBS, filters.verb, ...seenVerbs])].filter(Boolean)}
        />
      </Group>
      <CursorTable
        label="Audit log"
        query={query}
        cursor={cursor}
        keyOf={(entry) => entry.id}
        empty={Object.values(filters).some(Boolean) ? "No entry matches." : "Nothing has been recorded yet."}
        columns={[
          { title: "Time", cell: (entry) => <Time ms={entry.time_ms} /> },
          {
            title: "Who",
            kind: "message",
            cell: ({ actor, subject }) => (
              <>
                {actor}
                <Text size="xs" c="dimmed">
                  {subject}
                </Text>
              </>
            ),
          },
          { title: "Action", kind: "message", cell: (entry) => <Action {...entry} /> },
          {
            title: "Outcome",
            cell: ({ outcome, status_code }) => (
              <StateBadge state={outcome || (status_code < 400 ? "done" : "failed")} />
            ),
          },
          { title: "Details", kind: "message", width: "40%", cell: (entry) => <Details {...entry} /> },
        ]}
      />
    </Panel>
  );
}

export function AuditPage() {
  return (
    <AdminPage title="Audit log" description="Who changed, tested or read what, and who signed in, newest first.">
      <AuditLog />
    </AdminPage>
  );
}
