#pragma once

#include "replicate/route.h"
#include "table/operation_options.h"

namespace serac {

// The source's metadata without what the replica is not to have, still with the source's paths.
Json wanted_metadata(const CatalogEntry& source, SnapshotChoice snapshots);

// Engines read on without them. Returns a warning for each that neither side has.
Strings drop_lost_statistics(Json& wanted, const Route& route, const TablePair& pair, const PathMap& paths);

// One try at a table: plan, copy and translate, commit. What it throws says whether another may help.
// Returns false if it has seen that the replica has no clean-up notes.
bool attempt_replication(const Route& route, const TablePair& pair, const OperationOptions& options,
                         TableReport& report);

}  // namespace serac
