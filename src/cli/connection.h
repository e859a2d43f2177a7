#pragma once

#include <memory>

#include "cli/arguments.h"
#include "cli/progress.h"
#include "table/selection.h"

namespace serac {

// Both catalogs of a command, open, with all else that a route needs.
class Connection {
 public:
  Connection(std::unique_ptr<Catalog> source, std::unique_ptr<Catalog> target, ReplicaSettings settings,
             const Arguments& arguments, TransferLimits limits);
  Connection(const Replication& job, const Arguments& arguments);

  Route& route() { return route_; }

 private:
  std::unique_ptr<Catalog> source_;
  std::unique_ptr<Catalog> target_;
  TransferResources resources_;
  Progress progress_;
  Route route_;
};

// What the arguments ask for, else what suits the stores.
TransferLimits limits_for(const Arguments& arguments, bool all_local, std::uint64_t bytes_per_second = 0);

}  // namespace serac
