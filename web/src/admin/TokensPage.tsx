import { api, bodyOf, byId } from "../api/client";
import { useLiveQuery } from "../api/queries";
import { ConfirmButton } from "../ui/ConfirmButton";
import { DataTable } from "../ui/DataTable";
import { capitalized } from "../ui/format";
import { Loaded } from "../ui/Loaded";
import { Panel } from "../ui/Panel";
import { Time } from "../ui/Time";
import { AdminPage } from "./AdminPage";
import { NewToken } from "./NewToken";

function Tokens() {
  const query = useLiveQuery("tokens", () => bodyOf(api.GET("/api/v1/tokens")));
  return (
    <Panel>
      <Loaded query={query}>
        {({ items }) => (
          <DataTable
            label="Tokens"
            rows={items}
            keyOf={(token) => token.id}
            empty="There are no tokens."
            columns={[
              { title: "Name", cell: (token) => token.name },
              { title: "Role", cell: (token) => capitalized(token.role) },
              { title: "Created", cell: (token) => <Time ms={token.created_ms} /> },
              { title: "Expires", cell: (token) => <Time ms={token.expires_ms} /> },
              {
                title: "Actions",
                kind: "number",
                cell: (token) => (
                  <ConfirmButton
                    verb="Revoke"
                    subject={token.name}
                    consequence="Whoever uses this token loses access at once: you too, if you signed in with it."
                    action={() => bodyOf(api.DELETE("/api/v1/tokens/{id}", byId(token.id)))}
                  />
                ),
              },
            ]}
          />
        )}
      </Loaded>
    </Panel>
  );
}

export function TokensPage() {
  return (
    <AdminPage title="Tokens" description="Who may use the console, the API and the command line.">
      <NewToken />
      <Tokens />
    </AdminPage>
  );
}
