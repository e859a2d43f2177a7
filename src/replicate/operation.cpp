#include "replicate/operation.h"

#include <ranges>

#include "base/error.h"
#include "base/retry.h"
#include "catalog/hadoop/table_folder.h"
#include "iceberg/metadata_edits.h"
#include "iceberg/schema.h"
#include "replicate/attempt.h"
#include "replicate/replica_state.h"
#include "replicate/retention.h"
#include "storage/path.h"
#include "table/clean_up.h"
#include "table/name_lock.h"
#include "table/presence.h"

namespace serac {
namespace {

constexpr int kMaxAttempts = 6;

std::string advice_on_missing_files(const Route& route, const CatalogEntry& source) {
  const std::string folder = folder_beside(source.metadata_location);
  if (!route.settings.moved && canonical_path(folder) != canonical_path(source.metadata["location"].text())) {
    return format("\nIf the table was moved to {} by a plain file copy, --moved reads its files there",
                  folder);
  }
  if (route.settings.snapshots == SnapshotChoice::kAll && source.metadata["snapshots"].items().size() > 1) {
    return "\nIf only old snapshots have lost files, expire them, or replicate the latest snapshot alone";
  }
  return "";
}

// Whether the newest readable metadata file beside a lost one is of an untouched replica of the table.
bool follows_own_replica(const Route& route, const TablePair& pair, const std::string& lost) {
  const Storage& storage = route.target.storage();
  const std::string folder(parent_folder(lost));
  for (const std::string& name : list_metadata_files(storage, folder) | std::views::reverse) {
    CatalogEntry earlier;
    if (failure_of([&] { earlier = read_entry(storage, join_path(folder, name)); })) continue;
    return uuid_of(earlier.metadata) == uuid_of(pair.source.metadata) &&
           is_untouched_replica(earlier, route.source);
  }
  return false;
}

// A repair may go on where an earlier metadata file shows whose the table was.
void permit_replacing_lost(const Route& route, const TablePair& pair, const CatalogEntry& lost,
                           const OperationOptions& options) {
  if (!options.overwrite &&
      (options.repair == nullptr || !follows_own_replica(route, pair, lost.metadata_location)))
    refuse_lost_table(lost);
}

// Judges by the state before the commit, which spares most operations a second load of the replica.
bool may_need_clean_up(const Route& route, const TablePair& before, bool may_have_notes) {
  if (!before.target || !before.target->metadata.has("snapshots")) return true;
  const Json& replica = before.target->metadata;
  return std::ssize(replica["metadata-log"].items()) + 1 >= metadata_log_capacity(before.source.metadata) ||
         (may_have_notes && has_clean_up_notes(route.target.storage().with(before.target->vended), replica));
}

void clean_up_replica(const Route& route, const TablePair& before, bool may_have_notes,
                      const OperationOptions& options, TableReport& report) {
  const auto failure = failure_of([&] {
    if (!may_need_clean_up(route, before, may_have_notes)) return;
    const std::optional<CatalogEntry> replica = route.target.load(before.names.target);
    if (!replica || replica->is_view() || !is_untouched_replica(*replica, route.source)) return;
    const Retention retention = retention_in_force(
        route.settings.retention, route.settings.writer.job,
        ReplicaRecord::read(replica->metadata).value_or(ReplicaRecord{}), options.confirm_deletions);
    clean_up(route.target, before.names.target, *replica, retention, options.confirm_deletions,
             route.resources.pool(), report);
  });
  if (failure) report.warnings.emplace_back(failure->within("clean-up failed").what());
}

// A replica is byte for byte, which those who want a copy to hand on may not expect.
void warn_of_hidden_values(const Json& metadata, TableReport& report) {
  if (metadata.optional_integer("current-snapshot-id").value_or(-1) == -1) return;
  Strings kinds;
  if (std::ssize(column_names(current_schema(metadata))) < metadata.optional_integer("last-column-id"))
    kinds.emplace_back("dropped columns");
  for (const Json& snapshot : metadata["snapshots"].items()) {
    if (snapshot["snapshot-id"] == metadata["current-snapshot-id"] &&
        parse_integer(snapshot["summary"]["total-delete-files"].text()) > 0)
      kinds.emplace_back("deleted rows");
  }
  if (!kinds.empty())
    report.warnings.push_back(format(
        "its files may hold {}, and so do the replica's; an extract leaves them out", join(kinds, " and ")));
}

void run_attempts(const Route& route, const TableNames& names, OperationOptions options,
                  std::optional<TablePair> loaded, TableReport& report) {
  bool may_have_committed = false;
  for (int attempts = 1;; ++attempts, loaded.reset()) {
    if (options.restore != nullptr)
      loaded = {names, options.restore->state, load_even_if_lost(route.target, names.target)};
    TablePair pair = loaded ? std::move(*loaded) : TablePair::load(route, names);
    if (!pair.target || is_lost(pair.target)) {
      report.type = OperationType::kCreate;
      route.observer.missing(report.table);
      if (pair.target) permit_replacing_lost(route, pair, *pair.target, options);
    }
    if (pair.source.is_view() && !route.target.abilities().views) {
      return report.skip("it is a view, and the target catalog takes no views");
    }
    try {
      const bool may_have_notes = attempt_replication(route, pair, options, report);
      if (!pair.source.is_view() && options.restore == nullptr && report.status == TableStatus::kReplicated &&
          (options.dry_run || route.settings.snapshots == SnapshotChoice::kLatest))
        warn_of_hidden_values(pair.source.metadata, report);
      if (may_have_committed) report.status = TableStatus::kReplicated;
      if (options.clean_up && !options.dry_run && pair.target)
        clean_up_replica(route, pair, may_have_notes, options, report);
      return;
    } catch (const Error& error) {
      const Fault fault = error.fault();

      // A table that is in the way and damaged can be neither built on nor copied aside.
      if (error.kind().is(Cause::kReplicaDamaged) && options.overwrite && !std::exchange(options.reset, true))
        continue;
      // A request that was sent again after a lost reply conflicts with itself.
      may_have_committed |= fault == Fault::kCommitUnknown || fault == Fault::kConflict;
      if (fault == Fault::kNotFound && options.restore != nullptr) throw;
      // A source that has moved on may have expired the missing file.
      if (fault == Fault::kNotFound &&
          route.source.metadata_location(names.source) == pair.source.metadata_location) {
        throw Error(error.kind(), error.what() + advice_on_missing_files(route, pair.source));
      }
      const bool worth_another =
          fault == Fault::kNotFound || fault == Fault::kConflict || fault == Fault::kCommitUnknown;
      if (!worth_another || attempts == kMaxAttempts) throw;
    }
    RetryPolicy{}.wait_before_retry(attempts);
  }
}

}  // namespace

TableReport replicate_table(const Route& route, const TableNames& names, const OperationOptions& options,
                            std::optional<TablePair> loaded) {
  TableReport report{.table = names.source.to_string(), .started = loaded ? loaded->loaded : Moment::now()};
  const auto failure = failure_of([&] {
    // A clean-up must not delete a file that another operation of this process has just found there.
    const NameLock name_lock = lock_name(owner_fingerprint(route.target, names.target));
    run_attempts(route, names, options, std::move(loaded), report);
  });
  if (failure) report.set_failure(*failure);
  report.warnings.append_range(route.target.take_warnings(names.target));
  return report;
}

}  // namespace serac
