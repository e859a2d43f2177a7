import { QueryClient, useMutation, useQuery } from "@tanstack/react-query";
import { unlessSilent } from "./client";

export const queryClient = new QueryClient({
  // The service may be on this machine, so the browser's idea of being offline says nothing.
  defaultOptions: { queries: { retry: false, networkMode: "always" }, mutations: { networkMode: "always" } },
});

export function refreshLiveQueries({ interrupt }: { interrupt: boolean }) {
  return queryClient.invalidateQueries({ queryKey: ["live"] }, { cancelRefetch: interrupt });
}

/** Reads the service's own state, and again whenever that changes. Within a subject, old rows stay while new ones load. */
export function useLiveQuery<Data>(subject: string, load: () => Promise<Data>, parameters: object = {}) {
  return useQuery<Data>({
    queryKey: ["live", subject, parameters],
    queryFn: () => unlessSilent(load()),
    placeholderData: (data, query) => (query?.queryKey[1] === subject ? data : undefined),
  });
}

/** Reads one of the users' catalogs, which costs them requests: only when asked. */
export function useCatalogQuery<Data>(key: unknown[], load: () => Promise<Data>, enabled = true) {
  return useQuery({ queryKey: ["catalog", ...key], queryFn: load, enabled, refetchOnWindowFocus: false });
}

export function refreshCatalogQueries() {
  return queryClient.invalidateQueries({ queryKey: ["catalog"] });
}

/** A change, which counts as pending until the page shows its effect. */
export function useChange<Result, Input = void>(change: (input: Input) => Promise<Result>) {
  return useMutation({ mutationFn: change, onSuccess: () => refreshLiveQueries({ interrupt: true }) });
}
