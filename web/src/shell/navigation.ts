import {
  IconActivity,
  IconArrowsRightLeft,
  IconBook2,
  IconBuildingWarehouse,
  IconDatabaseImport,
  IconFilter,
  IconGauge,
  IconHistory,
  IconKey,
  IconLifebuoy,
  IconRipple,
  type Icon,
} from "@tabler/icons-react";
import type { Role } from "../api/types";

export interface Section {
  title?: string;
  role: Role;
  links: { label: string; to: string; icon: Icon }[];
}

export const NAVIGATION: Section[] = [
  { role: "viewer", links: [{ label: "Overview", to: "/", icon: IconGauge }] },
  {
    title: "Jobs",
    role: "viewer",
    links: [
      { label: "Replications", to: "/replications", icon: IconArrowsRightLeft },
      { label: "Failover groups", to: "/failover-groups", icon: IconLifebuoy },
      { label: "Migrations", to: "/migrations", icon: IconDatabaseImport },
      { label: "Streams", to: "/streams", icon: IconRipple },
      { label: "Monitors", to: "/monitors", icon: IconActivity },
    ],
  },
  {
    title: "Configuration",
    role: "viewer",
    links: [
      { label: "Warehouses", to: "/warehouses", icon: IconBuildingWarehouse },
      { label: "Catalogs", to: "/catalogs", icon: IconBook2 },
      { label: "Scopes", to: "/scopes", icon: IconFilter },
    ],
  },
  {
    title: "Administration",
    role: "admin",
    links: [
      { label: "Tokens", to: "/tokens", icon: IconKey },
      { label: "Audit log", to: "/audit", icon: IconHistory },
    ],
  },
];
