#pragma once

#include "migrate/record.h"

namespace serac {

// If the target has the table under a name that Hive has left, gives it the new one and returns it.
std::optional<CatalogEntry> follow_rename(Migrator& migrator, const HiveState& hive, bool dry_run,
                                          TableReport& report);

// Tells the observer of each migrated table that Hive no longer has, and drops it if the job says
// so, or if it lives on under another name. `present` are Hive's tables, all of them up to date.
std::vector<TableReport> handle_dropped_tables(Migrator& migrator, const std::vector<TableId>& present,
                                               bool confirmed);

}  // namespace serac
