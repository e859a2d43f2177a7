#include <algorithm>
#include <limits>

#include "api/router.h"
#include "config/yaml.h"

namespace serac {
namespace {

Object replication_of(const Call& call) { return call.service.objects().get("replications", call.parts[0]); }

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

Response list_tables(const Call& call) {
  std::vector<Json> tables = call.service.job(replication_of(call))->recorder().tables();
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

Response start_check(const Call& call) {
  const Yaml body = Yaml::from_json(call.body, "the request");
  body.allow_only({"depth", "repair"});
  CheckOptions options{.repair = body["repair"].boolean()};
  if (body["depth"].is_set())
    options.depth = static_cast<Depth>(body["depth"].choice({"metadata", "files", "bytes"}));
  const Object object = replication_of(call);
  return Response::json(
      call.service.checks().start(object.id, std::get<Replication>(call.service.job(object)->definition()),
                                  options),
      202);
}

Response list_check_results(const Call& call) {
  PageRequest request = call.page({{"status", "status"}});
  request.filters["check_id"] = row_of(call, "checks")["id"].text();
  Json page = call.service.database().page("check_results", request);
  for (Json& row : page.edit("items").items()) row = Json::parse(row.string("report"));
  return Response::json(page);
}

}  // namespace

void add_job_routes(Router& router) {
  for (const char* kind : {"replications", "monitors"}) {
    router.add(cat("POST /api/v1/{}/{{}}/start", kind), Role::kOperator, [kind](const Call& call) {
      return start(call, call.service.objects().get(kind, call.parts[0]));
    });
    router.add(cat("POST /api/v1/{}/{{}}/stop", kind), Role::kOperator, [kind](const Call& call) {
      const Object object = call.service.objects().get(kind, call.parts[0]);
      call.service.job(object)->stop();
      return Response::json(call.service.describe(object));
    });
  }
  router.add("GET /api/v1/replications/{}/tables", Role::kViewer, list_tables);
  router.add("GET /api/v1/replications/{}/operations", Role::kViewer, [](const Call& call) {
    return page_of(
        call, "operations",
        {{"namespace", "namespace"}, {"table_name", "table_name"}, {"type", "type"}, {"status", "status"}},
        "job", replication_of(call).id);
  });
  router.add("GET /api/v1/replications/{}/totals", Role::kViewer, [](const Call& call) {
    const std::vector<Json> days = call.service.database().select(
        "totals", "job = ? ORDER BY day DESC LIMIT 1000", {replication_of(call).id});
    return Response::json(Json::object({{"items", Json::array(days)}}));
  });
  router.add("GET /api/v1/operations/{}", Role::kViewer,
             [](const Call& call) { return Response::json(row_of(call, "operations")); });
  router.add("GET /api/v1/operations/{}/transfers", Role::kViewer, [](const Call& call) {
    return page_of(call, "transfers", {}, "operation_id", row_of(call, "operations")["id"].text());
  });

  router.add("POST /api/v1/replications/{}/checks", Role::kOperator, start_check);
  router.add("GET /api/v1/replications/{}/checks", Role::kViewer,
             [](const Call& call) { return page_of(call, "checks", {}, "job", replication_of(call).id); });
  router.add("GET /api/v1/checks/{}", Role::kViewer,
             [](const Call& call) { return Response::json(row_of(call, "checks")); });
  router.add("GET /api/v1/checks/{}/results", Role::kViewer, list_check_results);

  router.add("GET /api/v1/monitors/{}/events", Role::kViewer, [](const Call& call) {
    return page_of(call, "events", {{"namespace", "namespace"}, {"table_name", "table_name"}}, "job",
                   call.service.objects().get("monitors", call.parts[0]).id);
  });
}

}  // namespace serac
