#pragma once

#include "catalog/catalog.h"

namespace serac {

// For the tables that serac writes itself: those of migrations, extracts and streams.

// `wanted`, or a folder beside it if another table has that. The catalog may leave no choice.
std::string free_location(const Catalog& catalog, const TableId& id, const std::string& wanted);

// The table's store, with what the catalog vends. Creates the namespace of a table that is new.
// A new table's location becomes the one that its catalog wants.
Storage storage_for_writing(Catalog& catalog, const TableId& id, const CatalogEntry* base, Json& metadata);

// Throws kUnsupported if the catalog would not keep a new table's snapshots.
void check_keeps_history(const Catalog& catalog, const TableId& id, const Json& metadata);

// Sets what clean-up goes by, and how many metadata files stay.
void mark_as_own(Json& metadata, const Catalog& catalog, const TableId& id, std::int64_t versions_kept);

// Notes what the commit makes unreachable, commits, and returns the table as it then is. Throws
// kConflict or kCommitUnknown.
CatalogEntry commit_own_table(Catalog& catalog, Storage& storage, const TableId& id, const CatalogEntry* base,
                              Json metadata);

// The first half of that, for a commit of several tables.
void prepare_own_commit(Storage& storage, const CatalogEntry& base, Json& metadata);

// Drops the table, if `base` is one whose metadata is lost, and empties it. Throws unless it `may_replace`
// it.
void drop_lost(Catalog& catalog, const TableId& id, std::optional<CatalogEntry>& base, bool may_replace,
               bool dry_run);
// Throws kRefused unless move_aside can work.
void require_renames(const Catalog& catalog);
// Renames a table that is in the way to a dated name, and returns that.
TableId move_aside(Catalog& catalog, const TableId& id, const CatalogEntry& entry);

}  // namespace serac
