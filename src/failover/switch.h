#pragma once

#include "failover/group.h"

namespace serac {

struct SwitchRequest {
  std::string to;  // A catalog's name.
  bool hard = false;
  bool validate_only = false;
  std::optional<std::int64_t> through_ms;  // Refuse unless all that was committed before has arrived.
};

// Makes the other site primary, and returns the report that docs/failover.md describes. A refusal
// is in the report. Throws kUsage for a catalog that is not the group's.
Json switch_primary(Group& group, const SwitchRequest& request);

}  // namespace serac
