import { createContext, use } from "react";
import type { Kind, Role, Session } from "../api/types";

export const ROLES: Role[] = ["viewer", "operator", "admin"];

export const SessionContext = createContext<Session | null>(null);

export function useSession() {
  const session = use(SessionContext);
  if (!session) throw new Error("There is no session outside SessionGate.");
  return session;
}

export function useHasRole(least: Role) {
  return ROLES.indexOf(useSession().role) >= ROLES.indexOf(least);
}

const KINDS_WITH_SECRETS: Kind[] = ["warehouses", "catalogs", "streams", "failover-groups"];

export function useMayChange(kind: Kind) {
  return useHasRole(KINDS_WITH_SECRETS.includes(kind) ? "admin" : "operator");
}
