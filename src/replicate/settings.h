#pragma once

#include "config/config.h"

namespace serac {

struct Replication : CopySettings {
  SnapshotChoice snapshots = SnapshotChoice::kAll;
  bool fix_sizes = false;
  bool is_immutable = false;
};

}  // namespace serac
