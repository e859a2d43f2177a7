#include "config/config.h"

#include <ranges>

#include "base/error.h"
#include "config/pyiceberg.h"

namespace serac {

CatalogConfig Config::catalog(const std::string& name) const {
  if (const auto found = catalogs.find(name); found != catalogs.end()) return found->second;
  if (auto found = find_pyiceberg_catalog(name)) return *found;
  if (file.empty()) {
    fail(Fault::kUsage, "there is no catalog '{}': no config file was found; name one with -c", name);
  }
  fail(Fault::kUsage, "there is no catalog '{}' in {}{}", name, file,
       suggestion(name, catalogs | std::views::keys | std::ranges::to<Strings>()));
}

const Replication& Config::replication(const std::string& name) const {
  if (const auto found = replications.find(name); found != replications.end()) return found->second;
  if (file.empty()) fail(Fault::kUsage, "there is no job '{}': no config file was found; name one with -c", name);
  fail(Fault::kUsage, "there is no job '{}' in {}{}", name, file,
       suggestion(name, replications | std::views::keys | std::ranges::to<Strings>()));
}

Storage storage_of(const CatalogConfig& catalog, const std::vector<Warehouse>& others, const Properties& overrides) {
  Storage storage(overlay(overlay(catalog.properties, catalog.warehouse.properties), overrides));
  for (const Warehouse& warehouse : others) {
    if (warehouse.properties.empty() || warehouse.properties == catalog.warehouse.properties) continue;
    storage.mount(warehouse.location, overlay(overlay(catalog.properties, warehouse.properties), overrides));
  }
  return storage;
}

std::unique_ptr<Catalog> connect(const CatalogConfig& catalog, const std::vector<Warehouse>& others,
                                 const Properties& overrides) {
  return open_catalog({catalog.type, catalog.name, catalog.warehouse.location,
                       overlay(overlay(catalog.warehouse.properties, catalog.properties), overrides)},
                      storage_of(catalog, others, overrides));
}

}  // namespace serac
