#pragma once

#include <memory>

#include "engine/job.h"
#include "replicate/route.h"
#include "storage/s3/object_lock.h"

namespace serac {

// A route that owns its catalogs, as a command's arguments adjust it.
class OpenRoute {
 public:
  OpenRoute(std::unique_ptr<Catalog> source, std::unique_ptr<Catalog> target, ReplicaSettings settings,
            const JobOverrides& overrides, const TransferLimits& limits, Observer& observer)
      : source_(std::move(source)),
        target_(std::move(target)),
        resources_(limits),
        route_{*source_, *target_, std::move(settings), resources_, observer} {
    ReplicaSettings& chosen = route_.settings;
    chosen.snapshots = overrides.snapshots.value_or(chosen.snapshots);
    chosen.mappings.append_range(overrides.mappings);
    chosen.moved = overrides.moved;
    chosen.moved_from = overrides.moved_from;
    chosen.fix_sizes |= overrides.fix_sizes;
  }

  OpenRoute(const Replication& job, const JobOverrides& overrides, Observer& observer)
      : OpenRoute(connect_source(job, overrides.source_properties),
                  connect_target(job, with_lock(job, overrides.target_properties)), ReplicaSettings::of(job),
                  overrides, overrides.limits_for(job), observer) {}

  Route& route() { return route_; }
  void allow_writing_source() { route_.writable_source = source_.get(); }

 private:
  static Properties with_lock(const Replication& job, Properties properties) {
    if (job.is_immutable) properties[kObjectLockProperty] = std::to_string(ReplicaSettings::of(job).lock_ms);
    return properties;
  }

  std::unique_ptr<Catalog> source_;
  std::unique_ptr<Catalog> target_;
  TransferResources resources_;
  Route route_;
};

}  // namespace serac
