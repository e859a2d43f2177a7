#include "config/config_file.h"

#include <ranges>

#include "config/job_sections.h"
#include "config/pyiceberg.h"
#include "config/yaml.h"
#include "storage/path.h"

namespace serac {
namespace {

template <typename Map>
[[noreturn]] void complain_unknown(const Yaml& reference, std::string_view kind, const Map& known) {
  const std::string name = reference.text();
  reference.complain(cat("there is no {} '{}'{}", kind, name,
                         suggestion(name, known | std::views::keys | std::ranges::to<Strings>())));
}

class ConfigReader {
 public:
  explicit ConfigReader(const std::string& file)
      : folder_(absolute_path(parent_folder(file))), config_{.file = file} {}

  Config read(const Yaml& root) {
    root.allow_only({"warehouses", "catalogs", "scopes", "mappings", "replications", "monitors", "migrations",
                     "streams", "failover-groups"});
    for (const Yaml& entry : root["warehouses"].members())
      config_.warehouses[entry.key()] = read_warehouse(entry);
    for (const Yaml& entry : root["catalogs"].members()) config_.catalogs[entry.key()] = read_catalog(entry);
    for (const Yaml& entry : root["scopes"].members()) config_.scopes.emplace(entry.key(), read_scope(entry));
    for (const Yaml& entry : root["mappings"].members()) config_.mappings[entry.key()] = read_mapping(entry);
    read_jobs(root,
              {[&](const Yaml& name) { return catalog_named(name); },
               [&](const Yaml& list) { return scopes_named(list); },
               [&](const Yaml& list) { return mappings_named(list); }},
              config_);
    return std::move(config_);
  }

 private:
  std::string location_in(const Yaml& value) const {
    const std::string location(trim(value.text()));
    if (location.empty()) value.complain("the location is empty");
    return absolute_path(location, folder_);
  }

  Warehouse read_warehouse(const Yaml& entry) const {
    if (!entry.is_map()) return {location_in(entry)};
    entry.allow_only({"location", "properties"});
    return {location_in(entry.required("location")), entry["properties"].properties()};
  }

  Warehouse warehouse_named(const Yaml& reference) const {
    if (reference.is_map()) return read_warehouse(reference);
    const std::string name = reference.text();
    if (const auto found = config_.warehouses.find(name); found != config_.warehouses.end())
      return found->second;
    if (!name.contains('/')) complain_unknown(reference, "warehouse", config_.warehouses);
    return read_warehouse(reference);
  }

  CatalogConfig read_catalog(const Yaml& entry) const {
    entry.allow_only({"type", "warehouse", "properties"});
    CatalogConfig catalog{.name = entry.key(),
                          .type = catalog_types()[entry.required("type").choice(catalog_types())],
                          .properties = entry["properties"].properties()};
    if (entry["warehouse"].is_set()) {
      catalog.warehouse = warehouse_named(entry["warehouse"]);
    } else if (catalog.type != "rest" && entry["properties"]["warehouse"].is_set()) {
      catalog.warehouse.location = location_in(entry["properties"]["warehouse"]);
    }
    if (const auto uri = find_property(catalog.properties, {"uri"});
        uri && catalog.type == "hadoop" && catalog.warehouse.location.starts_with('/')) {
      catalog.warehouse.location = join_path(*uri, catalog.warehouse.location.substr(1));
    }
    constexpr std::string_view kSqlite = "jdbc:sqlite:";
    if (const auto uri = find_property(catalog.properties, {"uri"}); uri && uri->starts_with(kSqlite)) {
      const std::string file = uri->substr(kSqlite.size());
      if (!file.empty() && !file.contains(':'))
        catalog.properties["uri"] = cat("{}{}", kSqlite, absolute_path(file, folder_));
    }
    entry.blaming([&] { connect(catalog); });
    return catalog;
  }

  CatalogConfig catalog_named(const Yaml& reference) const {
    const std::string name = reference.text();
    if (const auto found = config_.catalogs.find(name); found != config_.catalogs.end()) return found->second;
    if (auto found = reference.is_from_file() ? find_pyiceberg_catalog(name) : std::nullopt) return *found;
    complain_unknown(reference, "catalog", config_.catalogs);
  }

  static Scope read_scope(const Yaml& entry) {
    if (!entry.is_map()) return entry.blaming([&] { return Scope::parse(entry.text()); });
    entry.allow_only({"namespace", "table", "pattern"});
    const std::vector<Yaml> levels = entry.required("namespace").items();
    Namespace space;
    for (const Yaml& level : levels) space.push_back(level.text());
    if (levels.size() == 1) space = split(space[0], '.');
    if (entry["table"].is_set() == entry["pattern"].is_set()) {
      entry.complain(cat("scope '{}' needs either 'table' or 'pattern'", entry.key()));
    }
    const bool is_inline = entry.key() == "include" || entry.key() == "exclude";
    const std::string label =
        is_inline ? cat("{}.{}{}", namespace_name(space), entry["table"].text(), entry["pattern"].text())
                  : entry.key();
    if (entry["table"].is_set()) return Scope::by_name(label, space, entry["table"].text());
    return entry["pattern"].blaming([&] { return Scope::by_pattern(label, space, entry["pattern"].text()); });
  }

  std::vector<Scope> scopes_named(const Yaml& list) const {
    std::vector<Scope> scopes;
    for (const Yaml& item : list.items()) {
      const auto found = item.is_map() ? config_.scopes.end() : config_.scopes.find(item.text());
      if (found == config_.scopes.end() && !item.is_map() && !item.text().contains('.'))
        complain_unknown(item, "scope", config_.scopes);
      scopes.push_back(found != config_.scopes.end() ? found->second : read_scope(item));
    }
    return scopes;
  }

  Warehouse read_mapping_side(const Yaml& side) const {
    if (!side.is_map()) return warehouse_named(side);
    side.allow_only({"warehouse", "path"});
    Warehouse place = warehouse_named(side.required("warehouse"));
    std::string path = side["path"].text();
    if (has_parent_segment(path) || path.contains("://"))
      side["path"].complain("the path must lie inside its warehouse");
    path.erase(0, path.find_first_not_of('/'));
    place.location = absolute_path(join_path(place.location, path));
    return place;
  }

  Mapping read_mapping(const Yaml& entry) const {
    entry.allow_only({"source", "target"});
    return {read_mapping_side(entry.required("source")), read_mapping_side(entry.required("target"))};
  }

  std::vector<Mapping> mappings_named(const Yaml& list) const {
    std::vector<Mapping> mappings;
    for (const Yaml& item : list.items()) {
      const auto found = item.is_map() ? config_.mappings.end() : config_.mappings.find(item.text());
      if (found == config_.mappings.end() && !item.is_map())
        complain_unknown(item, "mapping", config_.mappings);
      mappings.push_back(found != config_.mappings.end() ? found->second : read_mapping(item));
    }
    return mappings;
  }

  std::string folder_;
  Config config_;
};

std::string default_file() {
  if (auto file = environment_variable("SERAC_CONFIG"); file && !file->empty()) return *file;
  for (const std::string& file : {std::string("serac.yaml"),
                                  environment_variable("HOME").value_or("") + "/.config/serac/config.yaml"}) {
    if (Storage().stat(file)) return file;
  }
  return "";
}

}  // namespace

Config parse_config(std::string text, const std::string& file) {
  return ConfigReader(file).read(Yaml::parse(std::move(text), file));
}

Config read_config(const Json& document) {
  return ConfigReader("").read(Yaml::from_json(document, "the config"));
}

Config load_config(const std::string& file) {
  const std::string found = file.empty() ? default_file() : file;
  return found.empty() ? Config{} : ConfigReader(found).read(Yaml::read(found));
}

}  // namespace serac
