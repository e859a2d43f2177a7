#include "config/config.h"

#include <algorithm>
#include <ranges>

#include "base/error.h"
#include "config/pyiceberg.h"
#include "storage/path.h"

namespace serac {
namespace {

Storage storage_of(const CatalogConfig& catalog, const std::vector<Warehouse>& others,
                   const Properties& overrides) {
  Storage storage(overlay(overlay(catalog.properties, catalog.warehouse.properties), overrides));
  for (const Warehouse& warehouse : others) {
    if (warehouse.properties.empty() || warehouse.properties == catalog.warehouse.properties) continue;
    storage.mount(warehouse.location, overlay(overlay(catalog.properties, warehouse.properties), overrides));
  }
  return storage;
}

}  // namespace

CatalogConfig Config::catalog(const std::string& name) const {
  if (const auto found = catalogs.find(name); found != catalogs.end()) return found->second;
  if (auto found = find_pyiceberg_catalog(name)) return *found;
  if (file.empty()) {
    fail(Fault::kUsage, "there is no catalog '{}': no config file was found; name one with -c", name);
  }
  fail(Fault::kUsage, "there is no catalog '{}' in {}{}", name, file,
       suggestion(name, catalogs | std::views::keys | std::ranges::to<Strings>()));
}

const Strings& depth_names() {
  static const Strings names{"metadata", "files", "bytes"};
  return names;
}

const JobDefinition& Config::job(const std::string& name) const {
  if (const auto found = jobs.find(name); found != jobs.end()) return found->second;
  if (file.empty())
    fail(Fault::kUsage, "there is no job '{}': no config file was found; name one with -c", name);
  fail(Fault::kUsage, "there is no job '{}' in {}{}", name, file,
       suggestion(name, jobs | std::views::keys | std::ranges::to<Strings>()));
}

std::unique_ptr<Catalog> connect(const CatalogConfig& catalog, const std::vector<Warehouse>& others,
                                 const Properties& overrides) {
  return catalog.open({catalog.type, catalog.name, catalog.warehouse.location,
                       overlay(overlay(catalog.warehouse.properties, catalog.properties), overrides)},
                      storage_of(catalog, others, overrides));
}

std::unique_ptr<Catalog> connect_source(const CopySettings& job, const Properties& overrides) {
  return connect(job.source,
                 job.mappings | std::views::transform(&Mapping::source) | std::ranges::to<std::vector>(),
                 overrides);
}

std::unique_ptr<Catalog> connect_target(const CopySettings& job, const Properties& overrides) {
  return connect(job.target,
                 job.mappings | std::views::transform(&Mapping::target) | std::ranges::to<std::vector>(),
                 overrides);
}

bool is_all_local(const CopySettings& job) {
  const auto is_local = [](const Warehouse& place) {
    return !place.location.empty() && is_local_path(place.location);
  };
  return is_local(job.source.warehouse) && is_local(job.target.warehouse) &&
         std::ranges::all_of(
             job.mappings, [&](const Mapping& one) { return is_local(one.source) && is_local(one.target); });
}

}  // namespace serac
