#pragma once

#include <memory>

#include "replicate/route.h"
#include "transfer/spark_engine.h"

namespace serac {

// A route that owns its catalogs and threads.
class OpenRoute {
 public:
  OpenRoute(std::unique_ptr<Catalog> source, std::unique_ptr<Catalog> target, ReplicaSettings settings,
            TransferLimits limits, Observer& observer)
      : source_(std::move(source)),
        target_(std::move(target)),
        resources_(limits),
        route_{*source_, *target_, std::move(settings), resources_, observer} {
    if (route_.settings.engine == Engine::kSpark) route_.spark = &spark_;
  }

  OpenRoute(const Replication& job, Observer& observer)
      : OpenRoute(connect_source(job), connect_target(job), ReplicaSettings::of(job),
                  {usual_jobs(is_all_local(job)), job.limits.bytes_per_second}, observer) {}

  Route& route() { return route_; }

 private:
  std::unique_ptr<Catalog> source_;
  std::unique_ptr<Catalog> target_;
  TransferResources resources_;
  SparkEngine spark_;
  Route route_;
};

}  // namespace serac
