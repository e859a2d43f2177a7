#include "api/router.h"
#include "config/secrets.h"
#include "migrate/migrator.h"
#include "replicate/job.h"
#include "replicate/open_route.h"
#include "table/doctor.h"
#include "table/explorer.h"

namespace serac {
namespace {

std::unique_ptr<const Catalog> catalog_of(const Call& call) {
  const Objects& objects = call.service.objects();
  return connect(objects.config().catalog(objects.get("catalogs", call.parts[0]).name));
}

Response list_matches(const Call& call) {
  const Json scope = Json::object({{"namespace", call.parameter("namespace")},
                                   {call.parameter("table").empty() ? "pattern" : "table",
                                    call.parameter("table") + call.parameter("pattern")}});
  const Selection selection{
      .include = {call.service.objects().config_with_draft("scopes", scope).scopes.at(Objects::kDraft)}};
  Strings names;
  for (const Selected& table : selection.neighbours(*catalog_of(call))) {
    if (table.kind != ObjectKind::kOther && selection.covers(table.id)) names.push_back(table.id.to_string());
  }
  return Response::json(Json::object({{"tables", names}}));
}

std::vector<TableReport> assess(const Replication& job, Observer& observer) {
  OpenRoute opened(job, observer);
  check_warehouses(opened.route());
  return replicate_tables(opened.route(), {job.include, job.exclude}, {.dry_run = true});
}

std::vector<TableReport> assess(const Migration& job, Observer& observer) {
  Migrator migrator(job, observer);
  return migrate_tables(migrator, {.dry_run = true});
}

template <typename Kind>
Response preview(std::string_view kind, const Call& call) {
  call.refuse_inline_warehouses(kind);
  const Config config = call.service.objects().config_with_draft(kind, call.body);
  Board board({});
  Json tables = Json::array();
  for (const TableReport& report : assess(config.job_as<Kind>(Objects::kDraft, kind), board))
    tables.push_back(report.to_json());
  return Response::json(
      Json::object({{"tables", std::move(tables)}, {"warnings", board.summary()["warnings"]}}));
}

}  // namespace

void add_explorer_routes(Router& router) {
  router.add("POST /api/v1/tests/warehouse", Role::kAdmin, [](const Call& call) {
    const Warehouse warehouse =
        call.service.objects().config_with_draft("warehouses", call.body).warehouses.at(Objects::kDraft);
    return Response::json(
        diagnose_warehouse(call.body["name"].text(), warehouse, boolean_property(call.query, "write", false))
            .to_json());
  });
  router.add("POST /api/v1/tests/catalog", Role::kAdmin, [](const Call& call) {
    const CatalogConfig catalog =
        call.service.objects().config_with_draft("catalogs", call.body).catalog(Objects::kDraft);
    Diagnosis diagnosis = diagnose_catalog(catalog, boolean_property(call.query, "may_be_new", false));
    diagnosis.name = call.body["name"].text();
    return Response::json(diagnosis.to_json());
  });
  router.add("POST /api/v1/tests/replication", Role::kOperator,
             std::bind_front(preview<Replication>, "replications"));
  router.add("POST /api/v1/tests/migration", Role::kOperator,
             std::bind_front(preview<Migration>, "migrations"));

  router.add("GET /api/v1/catalogs/{}/contents", Role::kViewer, [](const Call& call) {
    const std::string space = call.parameter("namespace");
    return Response::json(list_contents(*catalog_of(call), space.empty() ? Namespace{} : split(space, '.')));
  });
  router.add("GET /api/v1/catalogs/{}/matches", Role::kViewer, list_matches);
  router.add("GET /api/v1/catalogs/{}/tables/{}", Role::kViewer, [](const Call& call) {
    return Response::json(
        with_secrets_hidden(describe_table(*catalog_of(call), TableId::parse(call.parts[1]))));
  });
  // Rows are the users' data, which watching the service does not call for.
  router.add("GET /api/v1/catalogs/{}/tables/{}/rows", Role::kOperator, [](const Call& call) {
    const auto limit = static_cast<std::size_t>(call.number("limit", kMostPreviewRows, kMostPreviewRows));
    return Response::json(preview_rows(*catalog_of(call), TableId::parse(call.parts[1]), limit));
  });
}

}  // namespace serac
