import type { ScopeFields } from "../api/types";
import { namespaceOf } from "../objects/references";
import type { Column } from "../ui/DataTable";

export const SCOPE_COLUMNS: Column<ScopeFields>[] = [
  { title: "Namespace", cell: namespaceOf },
  { title: "Selects", cell: (scope) => (scope.table === undefined ? "By Pattern" : "By Name") },
  { title: "Table or pattern", kind: "path", cell: (scope) => scope.table ?? scope.pattern },
];
