import { createContext, use } from "react";
import type { Kind, Role, Session } from "../api/types";
import { useJobKind } from "../jobs/kinds";

const ROLES: Role[] = ["viewer", "operator", "admin"];

export const SessionContext = createContext<Session | null>(null);

export function useSession() {
  const session = use(SessionContext);
  if (!session) throw new Error("There is no session outside SessionGate.");
  return session;
}

export function useHasRole(least: Role) {
  return ROLES.indexOf(useSession().role) >= ROLES.indexOf(least);
}

export function useMayChange(kind: Kind) {
  const holdsSecrets = useJobKind(kind)?.needsAdmin || kind === "warehouses" || kind === "catalogs";
  return useHasRole(holdsSecrets ? "admin" : "operator");
}
