#pragma once

#include <functional>
#include "catalog/hive/hive_tables.h"

namespace serac {

// The base and delta folders of an insert-only table that hold its committed rows, as Hive chooses.
struct WriteFolders {
  Strings names;
  bool has_base = false;  // Then files from before the table was transactional no longer count.
};

bool is_write_folder(std::string_view name);

// Whether it is an overwrite's or a compaction's, which replaces other folders once it has committed.
bool is_pending_replacement(const std::string& name, const CommittedWrites& committed);

// `is_compacted` tells of a base whether a compaction wrote it. Throws kRefused if no choice is right.
WriteFolders choose_write_folders(const Strings& names, const CommittedWrites& committed,
                                  const std::function<bool(const std::string&)>& is_compacted);

}  // namespace serac
