import { NewButton, ObjectDialog } from "../objects/ObjectDialog";
import { ObjectTable } from "../objects/ObjectTable";
import { Page } from "../ui/Page";
import { SCOPE_COLUMNS } from "./scopeColumns";
import { ScopeForm } from "./ScopeForm";

export function ScopesPage() {
  return (
    <Page
      title="Scopes"
      description="Tables in one namespace, for a job to include or exclude."
      actions={<NewButton kind="scopes" />}
    >
      <ObjectTable kind="scopes" columns={SCOPE_COLUMNS} />
      <ObjectDialog kind="scopes" form={ScopeForm} />
    </Page>
  );
}
