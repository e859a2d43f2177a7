import { NewButton, ObjectDialog } from "../objects/ObjectDialog";
import { ObjectTable } from "../objects/ObjectTable";
import { namespaceOf } from "../objects/references";
import { Page } from "../ui/Page";
import { ScopeForm } from "./ScopeForm";

export function ScopesPage() {
  return (
    <Page
      title="Scopes"
      description="Tables in one namespace, for a job to include or exclude."
      actions={<NewButton kind="scopes" />}
    >
      <ObjectTable
        kind="scopes"
        columns={[
          { title: "Namespace", cell: namespaceOf },
          { title: "Selects", cell: (scope) => (scope.table === undefined ? "By Pattern" : "By Name") },
          { title: "Table or pattern", kind: "path", cell: (scope) => scope.table ?? scope.pattern },
        ]}
      />
      <ObjectDialog kind="scopes" form={ScopeForm} />
    </Page>
  );
}
