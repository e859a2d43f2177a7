#pragma once

#include <map>
#include <set>
#include <vector>

#include "replicate/route.h"
#include "table/selection.h"

namespace serac {

// A table of the source that the target lacks under its name.
struct Newcomer {
  TableId id;
  std::string uuid;
};

// Both by the table's name in the source.
struct Renames {
  std::map<TableId, TableId> old_names;
  std::map<TableId, std::string> failures;

  void mention_in(TableReport& report, const TableId& id) const;
};

// Gives each newcomer's replica, if the target has it under a name that the source has left, its
// new name. A replica that is in the way moves to a dated name. `settled` tables are not looked at.
Renames follow_renames(const Route& route, const Selection& selection, const std::vector<Newcomer>& newcomers,
                       const std::set<TableId>& settled, bool dry_run);

}  // namespace serac
