#pragma once

#include "base/json.h"

namespace serac {

// The table that the updates of a REST commit make of `base`, which is null for a new one. The
// metadata log is left to the catalog. Throws kUsage or kDamaged for a wrong update, and kConflict
// for a snapshot that another commit has overtaken.
Json apply_table_updates(const Json& base, const Json& updates, std::int64_t time_ms);

// An update that has one member beside its action.
Json update_of(std::string_view action, const char* member, Json value);
// The update that moves a branch, or with that `type` a tag.
Json ref_update(const std::string& name, std::int64_t snapshot_id, std::string_view type = "branch");

// Adds the snapshot, as the head of that branch.
void add_snapshot(Json& metadata, const Json& snapshot, const std::string& branch);

}  // namespace serac
