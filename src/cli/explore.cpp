#include <algorithm>
#include <ranges>
#include <set>

#include "base/clock.h"
#include "base/error.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/side.h"
#include "jobs/kinds.h"
#include "recover/trial.h"
#include "table/doctor.h"
#include "table/explorer.h"

namespace serac {
namespace {

// CATALOG TABLE, or one argument as for copy.
std::pair<std::unique_ptr<Catalog>, TableId> open_table(const Arguments& arguments) {
  if (!arguments.second.empty()) {
    return {connect(load_catalog(arguments.config_file, arguments.first), {}, arguments.source_properties),
            TableId::parse(arguments.second)};
  }
  Side side(arguments.first, arguments.config_file, arguments.source_properties);
  if (!side.table) fail(Fault::kUsage, "{} names no table", arguments.first);
  return {std::move(side.catalog), *side.table};
}

std::string section(const std::string& title, const Json& items,
                    const std::function<Strings(const Json&)>& row_of) {
  if (items.items().empty()) return "";
  std::vector<Strings> rows;
  for (const Json& item : items.items()) {
    rows.push_back(row_of(item));
    rows.back().insert(rows.back().begin(), "");
  }
  return format("\n{}\n{}", title, as_columns(rows));
}

}  // namespace

int ls_command(const Arguments& arguments) {
  const auto catalog = connect(load_catalog(arguments.config_file, arguments.first));
  const Json contents =
      list_contents(*catalog, arguments.second.empty() ? Namespace{} : split(arguments.second, '.'));
  std::vector<Strings> rows;
  for (const Json& space : contents["namespaces"].items()) rows.push_back({"namespace", space.string()});
  for (const Json& table : contents["tables"].items()) {
    rows.push_back({table.string("kind"), format("{}.{}", arguments.second, table.string("name"))});
  }
  return answer(arguments, contents, as_columns(rows));
}

int show_command(const Arguments& arguments) {
  const auto [catalog, id] = open_table(arguments);
  const Json table = describe_table(*catalog, id);
  const Strings partitioning = table["partitioning"].strings();
  std::string text =
      as_columns({{table.string("kind"), table.string("table")},
                  {"uuid", table.string("uuid")},
                  {"format", table["format_version"].text()},
                  {"metadata", table.string("metadata_location")},
                  {"partitioned by", partitioning.empty() ? "nothing" : join(partitioning, ", ")}});
  text += section("Columns", table["columns"], [](const Json& column) -> Strings {
    return {column["id"].text(), column.string("name"), column.string("type"),
            column["required"].boolean() ? "required" : "", column["doc"].text()};
  });
  text += section("Refs", table["refs"], [](const Json& ref) -> Strings {
    return {ref["type"].text(), ref.string("name"), ref.string("snapshot_id")};
  });
  text += section("Snapshots", table["snapshots"], [](const Json& snapshot) -> Strings {
    const std::string records = snapshot["summary"]["total-records"].text();
    return {snapshot.string("id"), format_time(snapshot.integer("timestamp_ms")),
            snapshot.string("operation"), records.empty() ? "" : records + " records"};
  });
  return answer(arguments, table, text);
}

int head_command(const Arguments& arguments) {
  const auto [catalog, id] = open_table(arguments);
  const Json preview = preview_rows(*catalog, id, arguments.rows);
  std::vector<Strings> rows{preview["columns"].strings()};
  for (const Json& row : preview["rows"].items()) {
    Strings& cells = rows.emplace_back();
    for (const Json& value : row.items()) cells.push_back(value.is_null() ? "null" : value.text());
  }
  return answer(arguments, preview, as_columns(rows));
}

int doctor_command(const Arguments& arguments) {
  const Config config = load_config(arguments.config_file, {Wanted::Kind::kPlaces});
  if (config.file.empty()) fail(Fault::kUsage, "no config file was found; name one with -c");
  std::set<std::string> targets;  // Catalogs by name, and warehouses by location.
  std::vector<Diagnosis> of_locks;
  for (const JobDefinition& job : config.jobs | std::views::values) {
    const JobKind& kind = kind_of(job);
    const JobTargets written = kind.targets ? kind.targets(job.settings) : JobTargets{};
    for (const CatalogConfig& catalog : written.catalogs)
      targets.insert({catalog.name, catalog.warehouse.location});
    for (const Mapping& mapping : written.mappings) targets.insert(mapping.target.location);
    for (const Warehouse& place : written.locked) of_locks.push_back(diagnose_object_lock(job.name, place));
  }
  std::map<std::string, Warehouse> warehouses = config.warehouses;
  std::vector<Diagnosis> results;
  for (const CatalogConfig& catalog : config.catalogs | std::views::values) {
    results.push_back(diagnose_catalog(catalog, targets.contains(catalog.name)));
    const std::string& location = catalog.warehouse.location;
    if (location.empty() || vends_access(catalog, targets.contains(catalog.name))) continue;
    // Its storage properties may be given with the catalog.
    const auto named =
        std::ranges::find(warehouses, location, [](const auto& pair) { return pair.second.location; });
    warehouses[named != warehouses.end() ? named->first : location] = {
        location, overlay(catalog.properties, catalog.warehouse.properties)};
  }
  for (const auto& [name, warehouse] : warehouses)
    results.push_back(diagnose_warehouse(name, warehouse, targets.contains(warehouse.location)));
  results.append_range(of_locks);
  if (!arguments.first.empty()) results.append_range(try_catalog(config.catalog(arguments.first)));
  for (const CatalogConfig& catalog : config.catalogs | std::views::values) {
    if (arguments.deep && arguments.first.empty() && targets.contains(catalog.name))
      results.append_range(try_catalog(catalog));
  }

  Json list = Json::array();
  std::vector<Strings> rows;
  for (const Diagnosis& result : results) {
    list.push_back(result.to_json());
    rows.push_back(
        {result.kind, result.name, result.cause.empty() ? "ok" : "FAILED: " + result.cause, result.message});
  }
  answer(arguments, Json::object({{"results", list}}), as_columns(rows));
  return std::ranges::all_of(results, &std::string::empty, &Diagnosis::cause) ? kExitWell : kExitFailed;
}

}  // namespace serac
