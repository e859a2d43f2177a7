import { Route, Routes } from "react-router";
import { AuditPage } from "../admin/AuditPage";
import { TokensPage } from "../admin/TokensPage";
import { CatalogPage } from "../catalogs/CatalogPage";
import { CatalogsPage } from "../catalogs/CatalogsPage";
import { GroupPage } from "../failover/GroupPage";
import { GroupsPage } from "../failover/GroupsPage";
import { MigrationPage } from "../migrations/MigrationPage";
import { MigrationsPage } from "../migrations/MigrationsPage";
import { MonitorPage } from "../monitors/MonitorPage";
import { MonitorsPage } from "../monitors/MonitorsPage";
import { OverviewPage } from "../overview/OverviewPage";
import { ReplicationPage } from "../replications/ReplicationPage";
import { ReplicationsPage } from "../replications/ReplicationsPage";
import { ScopesPage } from "../scopes/ScopesPage";
import { StreamPage } from "../streams/StreamPage";
import { StreamsPage } from "../streams/StreamsPage";
import { Empty } from "../ui/Empty";
import { Page } from "../ui/Page";
import { WarehousesPage } from "../warehouses/WarehousesPage";
import { Shell } from "./Shell";

function NotFoundPage() {
  return (
    <Page title="Not found">
      <Empty>There is no page at this address.</Empty>
    </Page>
  );
}

export function Views() {
  return (
    <Routes>
      <Route element={<Shell />}>
        <Route index element={<OverviewPage />} />
        <Route path="replications" element={<ReplicationsPage />} />
        <Route path="replications/:id" element={<ReplicationPage />} />
        <Route path="failover-groups" element={<GroupsPage />} />
        <Route path="failover-groups/:id" element={<GroupPage />} />
        <Route path="migrations" element={<MigrationsPage />} />
        <Route path="migrations/:id" element={<MigrationPage />} />
        <Route path="streams" element={<StreamsPage />} />
        <Route path="streams/:id" element={<StreamPage />} />
        <Route path="monitors" element={<MonitorsPage />} />
        <Route path="monitors/:id" element={<MonitorPage />} />
        <Route path="warehouses" element={<WarehousesPage />} />
        <Route path="catalogs" element={<CatalogsPage />} />
        <Route path="catalogs/:id" element={<CatalogPage />} />
        <Route path="scopes" element={<ScopesPage />} />
        <Route path="tokens" element={<TokensPage />} />
        <Route path="audit" element={<AuditPage />} />
        <Route path="*" element={<NotFoundPage />} />
      </Route>
    </Routes>
  );
}
