#include "config/document.h"

#include <ranges>

#include "config/config_file.h"
#include "config/yaml.h"
#include "storage/path.h"

namespace serac {
namespace {

void normalize_properties(Json& object, const std::string& folder) {
  constexpr std::string_view kSqlite = "jdbc:sqlite:";
  Properties properties = Yaml::from_json(object["properties"], "properties").properties();
  for (auto& [key, value] : properties) {
    if (key == "uri" && value.starts_with(kSqlite) && !value.substr(kSqlite.size()).contains(':')) {
      value = cat("{}{}", kSqlite, absolute_path(value.substr(kSqlite.size()), folder));
    }
    if (key == "warehouse" && object["type"].text() != "rest") value = absolute_path(value, folder);
  }
  object.set("properties", properties);
}

void normalize_job(Json& job) {
  for (const char* key : {"include", "exclude", "mappings", "tables", "exclude-columns"}) {
    if (job.has(key) && !job[key].is_array()) job.set(key, Json::array({job[key]}));
  }
  for (const char* key : {"mode", "snapshots", "data", "on-drop", "commit", "deletes"}) {
    if (job.has(key)) job.set(key, to_lower(job[key].text()));
  }
  for (const char* key : {"limits", "clean-up"}) {
    if (job.has(key)) job.set(key, Yaml::from_json(job[key], key).to_json());
  }
  for (const char* key : {"poll-ms", "keep-snapshots", "batch-size"}) {
    if (job.has(key)) job.set(key, Yaml::from_json(job[key], key).positive_integer());
  }
  for (const char* key : {"start", "table-properties"}) {
    if (job.has(key)) job.set(key, Yaml::from_json(job[key], key).boolean());
  }
  if (const Json vends = job["endpoint"]["vend-credentials"]; !vends.is_null())
    job.edit("endpoint").set("vend-credentials", Yaml::from_json(vends, "vend-credentials").boolean());
}

Json inline_object(const CatalogConfig& catalog) {
  Json object = Json::object({{"type", catalog.type}, {"properties", catalog.properties}});
  if (!catalog.warehouse.location.empty()) object.set("warehouse", catalog.warehouse.location);
  return object;
}

}  // namespace

void for_each_reference(std::string_view kind, Json& object,
                        const std::function<void(std::string_view, Json&)>& visit) {
  const auto one = [&](Json& holder, const char* key, std::string_view of) {
    if (holder.has(key)) visit(of, holder.edit(key));
  };
  const auto many = [&](const char* key, std::string_view of) {
    if (!object.has(key)) return;
    for (Json& item : object.edit(key).items()) visit(of, item);
  };
  if (kind == "catalogs") one(object, "warehouse", "warehouses");
  for (const char* side : {"source", "target"}) {
    if (kind == "mappings" && object.has(side)) one(object.edit(side), "warehouse", "warehouses");
  }
  if (!is_job_kind(kind)) return;
  if (kind != "streams") one(object, "source", "catalogs");
  for (const char* side : {"target", "primary", "secondary"}) one(object, side, "catalogs");
  many("tables", "scopes");
  many("include", "scopes");
  many("exclude", "scopes");
  many("mappings", "mappings");
}

Json normalized(std::string_view kind, Json object, const std::string& folder) {
  if (kind == "warehouses") {
    if (object.is_string()) object = Json::object({{"location", object}});
    object.set("location", absolute_path(trim(object["location"].text()), folder));
  }
  if (kind == "catalogs") object.set("type", to_lower(object["type"].text()));
  if (kind == "warehouses" || kind == "catalogs") normalize_properties(object, folder);
  if (kind == "scopes" && object.is_string()) {
    const Scope scope = Scope::parse(object.string());
    const bool is_pattern = object.string().contains('*');
    object = Json::object(
        {{"namespace", namespace_name(scope.space())}, {is_pattern ? "pattern" : "table", scope.text()}});
  }
  for (const char* side : {"source", "target"}) {
    if (kind == "mappings" && !object[side].has("warehouse"))
      object.set(side, Json::object({{"warehouse", object[side]}}));
  }
  if (is_job_kind(kind)) normalize_job(object);
  for_each_reference(kind, object, [&](std::string_view of, Json& reference) {
    if (reference.is_object()) reference = normalized(of, reference, folder);
    if (of == "warehouses" && reference.is_string() && reference.string().contains('/'))
      reference = absolute_path(reference.string(), folder);
  });
  return object;
}

Json read_document(const std::string& file) {
  const Config config = load_config(file);
  if (config.file.empty()) fail(Fault::kUsage, "no config file was found; name one with -c");
  const Json given = Yaml::read(config.file).to_json();
  Json document = Json::object();
  for (const std::string_view kind : kKinds) {
    for (const auto& [name, object] : given[kind].members()) {
      Json plain = normalized(kind, object, absolute_path(parent_folder(config.file)));
      for_each_reference(kind, plain, [&](std::string_view of, const Json& reference) {
        if (of != "catalogs" || document[of].has(reference.text())) return;
        document.edit(of).set(reference.text(), inline_object(config.catalog(reference.text())));
      });
      document.edit(kind).set(name, std::move(plain));
    }
  }
  return document;
}

}  // namespace serac
