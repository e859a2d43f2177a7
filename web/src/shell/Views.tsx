import { Route, Routes } from "react-router";
import { AuditPage } from "../admin/AuditPage";
import { TokensPage } from "../admin/TokensPage";
import { CatalogPage } from "../catalogs/CatalogPage";
import { CatalogsPage } from "../catalogs/CatalogsPage";
import { MonitorPage } from "../monitors/MonitorPage";
import { MonitorsPage } from "../monitors/MonitorsPage";
import { OverviewPage } from "../overview/OverviewPage";
import { ReplicationPage } from "../replications/ReplicationPage";
import { ReplicationsPage } from "../replications/ReplicationsPage";
import { ScopesPage } from "../scopes/ScopesPage";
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
