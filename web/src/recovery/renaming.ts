// The restore form has one name for all its tables, and the API one for each scope.

export const isOneTable = (scopes: string[]) => scopes.length === 1 && !scopes[0]?.includes("*");

const tableOf = (scope: string) => scope.slice(scope.lastIndexOf(".") + 1);

function nameFor(scope: string, name: string) {
  return scope.includes("*") ? name : name.replace("*", () => tableOf(scope));
}

/** For several scopes, a name such as `back.*` gives each named table its own name in that namespace. */
export function renamingOf(scopes: string[], name: string) {
  if (isOneTable(scopes) && !name.includes("*")) return { as: name };
  return { rename: Object.fromEntries(scopes.map((scope) => [scope, nameFor(scope, name)])) };
}

/** The name that `renamingOf` was given. Of other renamings, the first name. */
export function nameBehind(rename: Record<string, string>) {
  const entries = Object.entries(rename);
  const [first = "", name = ""] = entries[0] ?? [];
  const starred = Array.from(
    { length: name.length },
    (_, at) => `${name.slice(0, at)}*${name.slice(at + tableOf(first).length)}`,
  );
  return [name, ...starred].find((each) => entries.every(([scope, to]) => nameFor(scope, each) === to)) ?? name;
}
