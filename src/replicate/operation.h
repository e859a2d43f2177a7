#pragma once

#include <optional>

#include "replicate/carrier.h"
#include "replicate/route.h"

namespace serac {

struct OperationOptions {
  bool overwrite = false;
  bool dry_run = false;            // Report what would be copied, and write nothing.
  const Damage* repair = nullptr;  // Translate everything anew, and replace these files.
  bool clean_up = false;
  bool confirm_deletions = false;
  // For a restore: changes the source's metadata before use, and builds on nothing in the target.
  std::function<void(Json&)> restore_as;
  Strings tables_to_overwrite;

  // Returns the options as they are, and keeps no leave to overwrite or delete for a later use.
  OperationOptions spend();
  OperationOptions for_table(const TableId& id) const;
};

// Brings one table up to date. Throws only kStopped: any other failure is in the report. `loaded`
// spares the first reading of both catalogs.
TableReport replicate_table(const Route& route, const TableNames& names, const OperationOptions& options,
                            std::optional<TablePair> loaded = std::nullopt);

// The source's metadata without what the replica is not to have, still with the source's paths.
Json wanted_metadata(const CatalogEntry& source, SnapshotChoice snapshots);

}  // namespace serac
