#pragma once

#include "cli/arguments.h"
#include "cli/progress.h"
#include "replicate/open_route.h"

namespace serac {

// A command's route, as its arguments adjust it, with its progress on show.
class Connection {
 public:
  Connection(std::unique_ptr<Catalog> source, std::unique_ptr<Catalog> target, ReplicaSettings settings,
             const Arguments& arguments, TransferLimits limits);
  Connection(const Replication& job, const Arguments& arguments);

  Route& route() { return opened_.route(); }
  Progress& progress() { return progress_; }

 private:
  Progress progress_;
  OpenRoute opened_;
};

// What the arguments ask for, else what suits the stores.
TransferLimits limits_for(const Arguments& arguments, bool all_local, std::uint64_t bytes_per_second = 0);

}  // namespace serac
