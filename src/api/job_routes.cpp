#include <limits>

#include "api/router.h"
#include "api/views.h"
#include "jobs/kinds.h"

namespace serac {
namespace {

Json row_of(const Call& call, const std::string& table) {
  return call.service.database().row(table, call.id());
}

Response start_job(const Call& call, const Object& object) {
  const Yaml body = call.read_body({"overwrite", "confirm-deletions"});
  OperationOptions options{.confirm_deletions = body["confirm-deletions"].boolean()};
  for (const Yaml& table : body["overwrite"].items()) options.tables_to_overwrite.push_back(table.text());
  call.service.start(object, options);
  return json_response(to_json(object, call.service));
}

Response list_tables(const Call& call, const Object& object) {
  const JobStatus::Page page = call.service.job(object)->recorder().page(
      {call.parameter("state"), call.parameter("search"),
       static_cast<std::size_t>(call.number("offset", 0, std::numeric_limits<int>::max())),
       static_cast<std::size_t>(call.page().limit)});
  return json_response(Json::object(
      {{"items", to_json_array(page.rows, [](const JobStatus::Row& row) { return to_json(row); })},
       {"total", page.total}}));
}

Response start_check(const Call& call, const Object& object) {
  const Yaml body = call.read_body({"depth", "repair", "overwrite", "repair-source", "scrub"});
  CheckOptions options{.repair = body["repair"].boolean(),
                       .overwrite = body["overwrite"].boolean(),
                       .repair_source = body["repair-source"].boolean()};
  options.scrub = body["scrub"].boolean();
  refuse_unless_replicas(*call.service.job(object)->job(), options);
  if (options.scrub && (options.repair || options.repair_source))
    fail(Fault::kUsage, "a scrub repairs nothing");
  if (options.repair_source) call.require_admin("repair a source");
  if (options.repair_source || options.scrub) options.depth = Depth::kBytes;
  if (body["depth"].is_set()) options.depth = static_cast<Depth>(body["depth"].choice(depth_names()));
  return json_response(call.service.start_check(object, options).to_row(), 202);
}

Response list_check_results(const Call& call) {
  PageRequest request = call.page({{"status", "status"}});
  request.filters["check_id"] = row_of(call, "checks")["id"].text();
  Json page = call.service.database().page("check_results", request);
  for (Json& row : page.edit("items").items()) row = Json::parse(row.string("report"));
  return json_response(page);
}

Response preview(const JobKind& kind, const Call& call) {
  call.refuse_inline_warehouses(kind.section);
  const Config config = call.service.objects().config_with_draft(kind.section, call.body);
  Routes(config).refuse_overlaps({Objects::kDraft}, [](const std::string&) { return true; });
  JobStatus status;
  const std::unique_ptr<Job> job =
      kind.open(config.job(Objects::kDraft).settings, {call.service.scheduler(), status});
  const std::vector<TableReport> reports =
      run_to_end(call.service.scheduler(), *job, status, {{.dry_run = true}});
  return json_response(Json::object(
      {{"tables", to_json_array(reports, &TableReport::to_json)}, {"warnings", status.summary().warnings}}));
}

void add_routes_of(Router& router, const JobKind& kind) {
  const auto add = [&](std::string_view method, std::string_view path,
                       const std::function<Response(const Call&, const Object&)>& handle) {
    router.add(format("{} /api/v1/{}/{{}}/{}", method, kind.section.name, path),
               method == "GET" ? Role::kViewer : Role::kOperator,
               [handle, &kind](const Call& call) { return handle(call, call.object(kind.section)); });
  };
  add("POST", "start", start_job);
  add("POST", "stop", [](const Call& call, const Object& object) {
    call.service.job(object)->stop();
    return json_response(to_json(object, call.service));
  });
  if (kind.has_preview) {
    router.add(format("POST /api/v1/tests/{}", kind.section.singular()), Role::kOperator,
               [&kind](const Call& call) { return preview(kind, call); });
  }
  if (!kind.targets) return;
  add("GET", "tables", list_tables);
  add("GET", "operations", [](const Call& call, const Object& object) {
    return call.page_of(
        "operations",
        {{"namespace", "namespace"}, {"table_name", "table_name"}, {"type", "type"}, {"status", "status"}},
        "job", object.id);
  });
  add("GET", "totals", [](const Call& call, const Object& object) {
    const std::vector<Json> days =
        call.service.database().select("totals", "job = ? ORDER BY day DESC LIMIT 1000", {object.id});
    return json_response(Json::object({{"items", Json::array(days)}}));
  });
  add("POST", "checks", start_check);
  add("GET", "checks",
      [](const Call& call, const Object& object) { return call.page_of("checks", {}, "job", object.id); });
}

}  // namespace

void add_job_routes(Router& router) {
  for (const JobKind* kind : job_kinds()) add_routes_of(router, *kind);
  router.add("GET /api/v1/operations/{}", Role::kViewer,
             [](const Call& call) { return json_response(row_of(call, "operations")); });
  router.add("GET /api/v1/operations/{}/transfers", Role::kViewer, [](const Call& call) {
    return call.page_of("transfers", {}, "operation_id", row_of(call, "operations")["id"].text());
  });
  router.add("GET /api/v1/checks/{}", Role::kViewer,
             [](const Call& call) { return json_response(row_of(call, "checks")); });
  router.add("GET /api/v1/checks/{}/results", Role::kViewer, list_check_results);
}

}  // namespace serac
