#include <algorithm>
#include <limits>

#include "api/router.h"
#include "config/document.h"
#include "config/yaml.h"
#include "stream/stream.h"

namespace serac {
namespace {

Response page_of(const Call& call, const std::string& table, const Properties& filters,
                 const std::string& column, const std::string& value) {
  PageRequest request = call.page(filters);
  request.filters[column] = value;
  return Response::json(call.service.database().page(table, request));
}

Json row_of(const Call& call, const std::string& table) {
  const std::vector<Json> rows = call.service.database().select(table, "id = ?", {std::to_string(call.id())});
  if (rows.empty()) fail(Fault::kNotFound, "there is no {} {}", table.substr(0, table.size() - 1), call.id());
  return rows[0];
}

Response start(const Call& call, const Object& object) {
  const Yaml body = Yaml::from_json(call.body, "the request");
  body.allow_only({"overwrite", "confirm-deletions"});
  OperationOptions options{.confirm_deletions = body["confirm-deletions"].boolean()};
  for (const Yaml& table : body["overwrite"].items()) options.tables_to_overwrite.push_back(table.text());
  call.service.job(object)->start(options);
  return Response::json(call.service.describe(object));
}

Response reset(const Call& call, const Object& object) {
  const Yaml body = Yaml::from_json(call.body, "the request");
  body.allow_only({"confirm"});
  if (!body["confirm"].boolean())
    fail(Fault::kUsage,
         "a reset migrates every table again, and copies all its files anew; set 'confirm' to go ahead");
  call.service.job(object)->start({.reset = true});
  return Response::json(call.service.describe(object));
}

Response resync(const Call& call, const Object& object) {
  const Yaml body = Yaml::from_json(call.body, "the request");
  body.allow_only({"table"});
  resync_table(std::get<Stream>(call.service.job(object)->definition()), body.required("table").text());
  return Response::json(call.service.describe(object));
}

Response list_tables(const Call& call, const Object& object) {
  std::vector<Json> tables = call.service.job(object)->recorder().tables();
  const std::string state = call.parameter("state");
  const std::string search = call.parameter("search");
  std::erase_if(tables, [&](const Json& table) {
    return (!state.empty() && table.string("state") != state) || !table.string("table").contains(search);
  });
  std::ranges::stable_sort(tables, std::greater{}, [](const Json& table) {
    return std::pair(table.string("state") == "failing", table.optional_integer("lag_ms").value_or(0) / 1000);
  });
  const std::int64_t total = std::ssize(tables);
  const std::int64_t first = std::min(call.number("offset", 0, std::numeric_limits<int>::max()), total);
  const std::int64_t last = std::min(first + call.page().limit, total);
  return Response::json(Json::object(
      {{"items", Json::array({tables.begin() + first, tables.begin() + last})}, {"total", total}}));
}

Response start_check(const Call& call, const Object& object) {
  const Yaml body = Yaml::from_json(call.body, "the request");
  body.allow_only({"depth", "repair"});
  CheckOptions options{.repair = body["repair"].boolean()};
  if (body["depth"].is_set()) options.depth = static_cast<Depth>(body["depth"].choice(depth_names()));
  return Response::json(call.service.start_check(object, options), 202);
}

Response list_check_results(const Call& call) {
  PageRequest request = call.page({{"status", "status"}});
  request.filters["check_id"] = row_of(call, "checks")["id"].text();
  Json page = call.service.database().page("check_results", request);
  for (Json& row : page.edit("items").items()) row = Json::parse(row.string("report"));
  return Response::json(page);
}

void add_kind(Router& router, std::string_view kind) {
  const auto add = [&](std::string_view method, std::string_view path,
                       const std::function<Response(const Call&, const Object&)>& handle) {
    router.add(
        cat("{} /api/v1/{}/{{}}/{}", method, kind, path), method == "GET" ? Role::kViewer : Role::kOperator,
        [=](const Call& call) { return handle(call, call.service.objects().get(kind, call.parts[0])); });
  };
  add("POST", "start", start);
  add("POST", "stop", [](const Call& call, const Object& object) {
    call.service.job(object)->stop();
    return Response::json(call.service.describe(object));
  });
  if (kind == "monitors") return;
  if (kind == "migrations") add("POST", "reset", reset);
  if (kind == "streams") add("POST", "resync", resync);
  add("GET", "tables", list_tables);
  add("GET", "operations", [](const Call& call, const Object& object) {
    return page_of(
        call, "operations",
        {{"namespace", "namespace"}, {"table_name", "table_name"}, {"type", "type"}, {"status", "status"}},
        "job", object.id);
  });
  add("GET", "totals", [](const Call& call, const Object& object) {
    const std::vector<Json> days =
        call.service.database().select("totals", "job = ? ORDER BY day DESC LIMIT 1000", {object.id});
    return Response::json(Json::object({{"items", Json::array(days)}}));
  });
  add("POST", "checks", start_check);
  add("GET", "checks",
      [](const Call& call, const Object& object) { return page_of(call, "checks", {}, "job", object.id); });
}

}  // namespace

void add_job_routes(Router& router) {
  for (const std::string_view kind : kJobKinds) add_kind(router, kind);
  router.add("GET /api/v1/operations/{}", Role::kViewer,
             [](const Call& call) { return Response::json(row_of(call, "operations")); });
  router.add("GET /api/v1/operations/{}/transfers", Role::kViewer, [](const Call& call) {
    return page_of(call, "transfers", {}, "operation_id", row_of(call, "operations")["id"].text());
  });

  router.add("GET /api/v1/checks/{}", Role::kViewer,
             [](const Call& call) { return Response::json(row_of(call, "checks")); });
  router.add("GET /api/v1/checks/{}/results", Role::kViewer, list_check_results);

  router.add("GET /api/v1/monitors/{}/events", Role::kViewer, [](const Call& call) {
    return page_of(call, "events", {{"namespace", "namespace"}, {"table_name", "table_name"}}, "job",
                   call.service.objects().get("monitors", call.parts[0]).id);
  });
}

}  // namespace serac
