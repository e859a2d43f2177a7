import { useSearchParams } from "react-router";

type Changes = Record<string, string | number | null>;

/** The state of a view, kept in its URL's query. An empty value removes the parameter. */
export function useUrlState() {
  const [parameters, setParameters] = useSearchParams();
  function changed(changes: Changes) {
    const next = new URLSearchParams(parameters);
    for (const [name, value] of Object.entries(changes)) {
      if (value) next.set(name, String(value));
      else next.delete(name);
    }
    return next;
  }
  return {
    get: (name: string) => parameters.get(name) ?? "",
    linkTo: (changes: Changes) => `?${changed(changes).toString()}`,
    go: (changes: Changes) => setParameters(changed(changes)),
    /** For typing and filtering, which should not fill the browser's history. */
    replace: (changes: Changes) => setParameters(changed(changes), { replace: true }),
  };
}
