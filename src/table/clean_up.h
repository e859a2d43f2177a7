#pragma once

#include "base/thread_pool.h"
#include "config/config.h"
#include "table/reachable.h"
#include "table/report.h"

namespace serac {

// To be called before `after` is committed over `before`. Leaves a note beside the table of the
// snapshots and statistics that it drops, if it drops any.
// Returns whether there were any.
bool note_unreachable(Storage& storage, const Json& before, const Json& after);

// Otherwise other tables may share them.
bool owns_its_files(const Json& metadata);

// Those that only the table's notes reach.
void visit_files_awaiting_clean_up(const Storage& storage, const Json& metadata, ThreadPool& pool,
                                   const Walk::Visit& visit);

// A replica's states that were replaced until then may have lost files. 0 if none has.
std::int64_t read_cleaned_up_ms(const Storage& storage, const std::string& table_location);

struct CleanUpResult {
  std::uint64_t files = 0;
  std::uint64_t bytes = 0;
  bool held = false;  // It would have deleted these, and has deleted nothing.
};

// Deletes what only notes older than the grace period reach, below the table's location. It gives way
// to a writer that has a WriteMarker, and to a commit after `table`.
CleanUpResult clean_up(Catalog& catalog, const TableId& id, const CatalogEntry& table,
                       const Retention& retention, ThreadPool& pool);

// Deletes the files with a dated UUID from before `until_ms` that neither the table nor its notes reach:
// those of a run that was killed. The caller vouches that no commit of such files is still to come.
void remove_orphans(Catalog& catalog, const TableId& id, const CatalogEntry& table, std::int64_t until_ms,
                    ThreadPool& pool);

// Without notes, a clean-up deletes only metadata files that a full log has dropped. It takes one request.
bool has_clean_up_notes(const Storage& storage, const Json& metadata);

// Deletes every file that a dropped table reaches inside `roots`, unless its gc.enabled is false.
void purge_table(Storage& storage, const CatalogEntry& table, const Strings& roots, ThreadPool& pool);

// The same, telling `report` of a mass deletion that waits because it is not `confirmed`.
void clean_up(Catalog& catalog, const TableId& id, const CatalogEntry& table, Retention retention,
              bool confirmed, ThreadPool& pool, TableReport& report);

}  // namespace serac
