#include "replicate/route.h"

namespace serac {

ReplicaSettings ReplicaSettings::of(const Replication& job) {
  ReplicaSettings settings{.snapshots = job.snapshots,
                           .data = job.data,
                           .source_warehouse = job.source.warehouse.location,
                           .target_warehouse = job.target.warehouse.location,
                           .retention = job.retention,
                           .engine = job.engine};
  for (const Mapping& mapping : job.mappings) {
    settings.mappings.push_back({mapping.source.location, mapping.target.location});
  }
  return settings;
}

TablePair TablePair::load(const Route& route, const TableNames& names) {
  const std::int64_t time_ms = now_ms();
  // The target first: read the other way round, a replica could seem to be ahead of its source.
  std::optional<CatalogEntry> target = route.target.load(names.target);
  return {names, load_existing(route.source, names.source), std::move(target), time_ms};
}

}  // namespace serac
