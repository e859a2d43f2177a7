#include "replicate/route.h"

#include "base/error.h"

namespace serac {

ReplicaSettings ReplicaSettings::of(const Replication& job) {
  ReplicaSettings settings{.snapshots = job.snapshots,
                           .data = job.data,
                           .source_warehouse = job.source.warehouse.location,
                           .target_warehouse = job.target.warehouse.location};
  for (const Mapping& mapping : job.mappings) {
    settings.mappings.push_back({mapping.source.location, mapping.target.location});
  }
  return settings;
}

CatalogEntry TablePair::load_source(const Route& route, const TableId& id) {
  if (std::optional<CatalogEntry> entry = route.source.load(id)) return std::move(*entry);
  if (id.space.empty()) {
    fail(Fault::kNotFound, "there is no table at {}", route.source.fixed_location(id).value_or(id.name));
  }
  Strings names;
  for (Listed& listed : route.source.list(id.space)) names.push_back(std::move(listed.name));
  const Strings near = near_names(id.name, names, 3);
  fail(Fault::kNotFound, "the source has no table {}{}", id.to_string(),
       near.empty() ? "" : "; near names: " + join(near, ", "));
}

TablePair TablePair::load(const Route& route, const TableNames& names) {
  // The target first: read the other way round, a replica could seem to be ahead of its source.
  std::optional<CatalogEntry> target = route.target.load(names.target);
  return {names, load_source(route, names.source), std::move(target)};
}

}  // namespace serac
