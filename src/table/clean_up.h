#pragma once

#include "base/thread_pool.h"
#include "config/config.h"
#include "table/report.h"

namespace serac {

// To be called before `after` is committed over `before`. Leaves a note beside the table of the
// snapshots and statistics that it drops, if it drops any.
void note_unreachable(Storage& storage, const Json& before, const Json& after);

struct CleanUpResult {
  std::uint64_t files = 0;
  std::uint64_t bytes = 0;
  bool held = false;  // It would have deleted these, and has deleted nothing.
};

// Deletes what only notes older than the grace period reach, below the table's location. The caller
// must keep other writers of the table away meanwhile.
CleanUpResult clean_up(Storage& storage, const CatalogEntry& table, const Retention& retention,
                       ThreadPool& pool);

// Without notes, a clean-up deletes only metadata files that a full log has dropped. It takes one request.
bool has_clean_up_notes(const Storage& storage, const Json& metadata);

// Deletes every file that a dropped table reaches inside `roots`, unless its gc.enabled is false.
void purge_table(Storage& storage, const CatalogEntry& table, const Strings& roots, ThreadPool& pool);

// Whether dropping that many tables, with `left` staying, takes the operator's word.
bool is_mass_drop(std::size_t dropped, std::size_t left);
void hold_drop(TableReport& report);

// The same, telling `report` of a mass deletion that waits because it is not `confirmed`.
void clean_up(Storage& storage, const CatalogEntry& table, Retention retention, bool confirmed,
              ThreadPool& pool, TableReport& report);

}  // namespace serac
