#pragma once

#include <functional>

#include "config/config.h"
#include "table/observer.h"

namespace serac {

// Calls `take` with each of the snapshots, as its metadata gives them, that the monitor's tables
// have gained since `since_ms`. Ends only by throwing kStopped.
void run_monitor(const Monitor& monitor, std::int64_t since_ms, Observer& observer,
                 const std::function<void(const TableId&, const Json& snapshot)>& take);

}  // namespace serac
