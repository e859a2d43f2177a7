import { Group } from "@mantine/core";
import { api, bodyOf } from "../api/client";
import { useLiveQuery } from "../api/queries";
import { DataTable } from "../ui/DataTable";
import { TextFilter } from "../ui/Filters";
import { Loaded } from "../ui/Loaded";
import { CursorPager, useCursor } from "../ui/Pager";
import { Panel } from "../ui/Panel";
import { Time } from "../ui/Time";
import { useUrlState } from "../ui/url";
import { AdminPage } from "./AdminPage";

function AuditLog() {
  const cursor = useCursor();
  const params = { query: { ...cursor.query, actor: useUrlState().get("actor") } };
  const query = useLiveQuery("audit", () => bodyOf(api.GET("/api/v1/audit", { params })), params);
  return (
    <Panel>
      <Group>
        <TextFilter label="Exact token name" parameter="actor" />
      </Group>
      <Loaded query={query}>
        {({ items, next }) => (
          <>
            <DataTable
              label="Audit log"
              rows={items}
              keyOf={(entry) => entry.id}
              empty={params.query.actor ? "No entry matches." : "Nothing has been changed through the API yet."}
              columns={[
                { title: "Time", cell: (entry) => <Time ms={entry.time_ms} /> },
                { title: "Token", cell: (entry) => entry.actor },
                { title: "Request", kind: "path", cell: (entry) => entry.action },
                { title: "Details", kind: "path", cell: (entry) => entry.detail },
                {
                  title: "Outcome",
                  kind: "number",
                  cell: ({ status_code }) => (status_code < 400 ? "Done" : `Failed (${status_code})`),
                },
              ]}
            />
            <CursorPager cursor={cursor} next={next} />
          </>
        )}
      </Loaded>
    </Panel>
  );
}

export function AuditPage() {
  return (
    <AdminPage title="Audit log" description="Every change and test that a token has asked for, newest first.">
      <AuditLog />
    </AdminPage>
  );
}
