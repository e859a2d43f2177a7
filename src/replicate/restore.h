#pragma once

#include <optional>

#include "replicate/route.h"

namespace serac {

struct RestoreRequest {
  TableId table;
  TableId name;  // What it is to be called. Under another name it is a new table, with a new UUID.
  std::optional<std::int64_t> snapshot_id;
  std::optional<std::int64_t> time_ms;
  bool overwrite = false;
  bool dry_run = false;
};

// The settings for the way back from a job's target to its source.
ReplicaSettings reversed(ReplicaSettings settings);

// Copies a replica in full along a reversed route, with main at the chosen snapshot. It trusts no
// file that the other side has, so a folder that is in use makes it take a fresh one.
TableReport restore_table(const Route& back, const RestoreRequest& request);

}  // namespace serac
