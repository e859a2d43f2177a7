#pragma once

#include <set>
#include <vector>

#include "replicate/route.h"
#include "table/selection.h"

namespace serac {

// Finds the replicas whose tables the source has dropped, and tells the observer of each. Where the
// job says so it drops them too, unless they are so many that it takes `confirmed`; their files
// stay. `present` are the source's tables, whose renames must have been followed.
std::vector<TableReport> handle_dropped_tables(const Route& route, const Selection& selection,
                                               const std::set<TableId>& present, bool confirmed);

}  // namespace serac
