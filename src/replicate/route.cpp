#include "replicate/route.h"

#include "table/presence.h"

namespace serac {

ReplicaSettings ReplicaSettings::of(const Replication& job) {
  ReplicaSettings settings{.snapshots = job.snapshots,
                           .data = job.data,
                           .source_warehouse = job.source.warehouse.location,
                           .target_warehouse = job.target.warehouse.location,
                           .fix_sizes = job.fix_sizes,
                           .retention = job.retention,
                           // A lock is renewed while more than the grace period is left of it.
                           .lock_ms = job.is_immutable ? 2 * job.retention.grace_ms : 0,
                           .renaming = job.renaming,
                           .writer = {job.name, job.jobs_writing}};
  for (const Mapping& mapping : job.mappings) {
    settings.mappings.push_back({mapping.source.location, mapping.target.location});
  }
  return settings;
}

ReplicaSettings ReplicaSettings::reversed() const {
  ReplicaSettings back = *this;
  std::swap(back.source_warehouse, back.target_warehouse);
  for (PathRule& rule : back.mappings) std::swap(rule.from, rule.to);
  back.snapshots = SnapshotChoice::kAll;
  back.retention = {.grace_ms = kRestoreWindowMs};
  back.lock_ms = 0;
  back.writer = {};
  return back;
}

bool write_beside_table(const Route& route, const std::function<void()>& write) {
  const std::optional<Error> failure = failure_of(write);
  if (failure && (failure->fault() != Fault::kDenied || route.settings.lock_ms > 0 ||
                  !route.target.abilities().builds_metadata))
    throw Error(*failure);
  return !failure;
}

TablePair TablePair::load(const Route& route, const TableNames& names) {
  const Moment start = Moment::now();
  // The target first: read the other way round, a replica could seem to be ahead of its source.
  std::optional<CatalogEntry> target = load_even_if_lost(route.target, names.target);
  return {names, load_existing(route.source, names.source), std::move(target), start};
}

}  // namespace serac
