#pragma once

#include <set>
#include <vector>

#include "replicate/route.h"
#include "table/selection.h"

namespace serac {

struct DropTerms {
  // Until every table has its replica, one that seems dropped may be the only copy of a renamed table.
  bool is_settled = false;
  bool confirmed = false;  // Allows dropping most of the tables at once.
};

// Finds the replicas whose tables the source has dropped, and tells the observer of each. Where the
// job says so and the terms allow, it drops them too; their files stay. `present` are the source's
// tables, whose renames must have been followed.
std::vector<TableReport> handle_dropped_tables(const Route& route, const Selection& selection,
                                               const std::set<TableId>& present, DropTerms terms);

}  // namespace serac
