#pragma once

#include <functional>
#include <map>
#include <optional>

#include "base/json.h"
#include "catalog/table_id.h"

namespace serac {

// The replica's damaged files by canonical path, each with the length that the replica records for
// it, if it records one.
using Damage = std::map<std::string, std::optional<std::uint64_t>>;

struct OperationOptions {
  bool overwrite = false;
  bool dry_run = false;            // Report what would be copied, and write nothing.
  const Damage* repair = nullptr;  // Translate everything anew, and replace these files.
  bool clean_up = false;
  bool confirm_deletions = false;
  // For a restore: changes the source's metadata before use, and builds on nothing in the target.
  std::function<void(Json&)> restore_as;
  Strings tables_to_overwrite;
  bool reset = false;  // For a migration: builds on nothing that the target has.

  // Returns the options as they are, and keeps no leave to overwrite or delete for a later use.
  OperationOptions spend();
  OperationOptions for_table(const TableId& id) const;
};

}  // namespace serac
