import type { ReactNode } from "react";
import { useHasRole } from "../session/session";
import { Empty } from "../ui/Empty";
import { Page } from "../ui/Page";

export function AdminPage({ children, ...heading }: { title: string; description: string; children: ReactNode }) {
  return <Page {...heading}>{useHasRole("admin") ? children : <Empty>Only an admin can see this page.</Empty>}</Page>;
}
