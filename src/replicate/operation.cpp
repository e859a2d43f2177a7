#include "replicate/operation.h"

#include <ranges>

#include "base/error.h"
#include "base/retry.h"
#include "catalog/hadoop/table_folder.h"
#include "iceberg/metadata_edits.h"
#include "replicate/attempt.h"
#include "replicate/standing.h"
#include "storage/path.h"
#include "table/claim.h"
#include "table/clean_up.h"

namespace serac {
namespace {

constexpr int kMostAttempts = 6;

std::string advice_on_missing_files(const Route& route, const CatalogEntry& source) {
  const std::string folder = folder_beside(source.metadata_location);
  if (!route.settings.moved && canonical_path(folder) != canonical_path(source.metadata["location"].text())) {
    return cat("\nIf the table was moved to {} by a plain file copy, --moved reads its files there", folder);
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

// A replica whose metadata file is lost stands as an entry with no metadata, for a repair to follow.
TablePair load_pair(const Route& route, const TableNames& names, const OperationOptions& options) {
  const Damage* repair = options.repair;
  const auto location = repair != nullptr ? route.target.metadata_location(names.target) : std::nullopt;
  if (!location || !repair->contains(canonical_path(*location))) return TablePair::load(route, names);
  TablePair pair{names, load_existing(route.source, names.source), CatalogEntry{*location}};
  if (!options.overwrite && !follows_own_replica(route, pair, *location)) {
    fail(Fault::kRefused,
         "nothing shows that {} was a replica of this table; --overwrite replaces it regardless", *location);
  }
  return pair;
}

// Judges by the state before the commit, which spares most operations a second load of the replica.
bool may_need_clean_up(const Route& route, const TablePair& before) {
  if (!before.target || !before.target->metadata.has("snapshots")) return true;
  const Json& replica = before.target->metadata;
  return std::ssize(replica["metadata-log"].items()) + 1 >= metadata_log_capacity(before.source.metadata) ||
         has_clean_up_notes(route.target.storage().with_defaults(before.target->storage_properties), replica);
}

void clean_up_replica(const Route& route, const TablePair& before, const OperationOptions& options,
                      TableReport& report) {
  const auto failure = failure_of([&] {
    if (!may_need_clean_up(route, before)) return;
    const std::optional<CatalogEntry> replica = route.target.load(before.names.target);
    if (!replica || replica->is_view() || !is_untouched_replica(*replica, route.source)) return;
    Storage storage = route.target.storage().with_defaults(replica->storage_properties);
    clean_up(storage, *replica, route.settings.retention, options.confirm_deletions, route.resources.pool(),
             report);
  });
  if (failure) report.warnings.push_back("clean-up failed: " + *failure);
}

void run_attempts(const Route& route, const TableNames& names, const OperationOptions& options,
                  std::optional<TablePair> loaded, TableReport& report) {
  bool may_have_committed = false;
  for (int attempts = 1;; ++attempts, loaded.reset()) {
    TablePair pair = loaded ? std::move(*loaded) : load_pair(route, names, options);
    if (options.restore_as) options.restore_as(pair.source.metadata);
    if (!pair.target) {
      report.type = OperationType::kCreate;
      route.observer.missing(report.table);
    }
    if (pair.source.is_view() && !route.target.abilities().views) {
      report.status = TableStatus::kSkipped;
      report.error = "it is a view, and the target catalog takes no views";
      return;
    }
    const std::uint64_t copied_before = report.files_copied;
    try {
      attempt_replication(route, pair, options, report);
      if (may_have_committed) report.status = TableStatus::kReplicated;
      if (options.clean_up && !options.dry_run && pair.target) clean_up_replica(route, pair, options, report);
      return;
    } catch (const Error& error) {
      const Fault fault = error.fault();
      report.met_damage = fault == Fault::kDamaged;
      // A request that was sent again after a lost reply conflicts with itself.
      may_have_committed |= fault == Fault::kCommitUnknown || fault == Fault::kConflict;
      // A source that has moved on may have expired the missing file.
      if (fault == Fault::kNotFound &&
          route.source.metadata_location(names.source) == pair.source.metadata_location) {
        throw Error(fault, error.what() + advice_on_missing_files(route, pair.source));
      }
      // Credentials that a catalog lent may have run out, and loading the table gets new ones.
      if (fault == Fault::kDenied && report.files_copied > copied_before &&
          (route.source.abilities().builds_metadata || route.target.abilities().builds_metadata)) {
        attempts = 0;
        continue;
      }
      const bool worth_another =
          fault == Fault::kNotFound || fault == Fault::kConflict || fault == Fault::kCommitUnknown;
      if (!worth_another || attempts == kMostAttempts) throw;
    }
    RetryPolicy{}.wait_before_retry(attempts);
  }
}

}  // namespace

TableReport replicate_table(const Route& route, const TableNames& names, const OperationOptions& options,
                            std::optional<TablePair> loaded) {
  TableReport report{.table = names.source.to_string(), .start_ms = loaded ? loaded->loaded_ms : now_ms()};
  const auto failure = failure_of([&] {
    // A clean-up must not delete a file that another operation of this process has just found there.
    const Claim claim = wait_for_claim(owner_fingerprint(route.target, names.target));
    run_attempts(route, names, options, std::move(loaded), report);
  });
  if (failure) report.error = *failure;
  return report;
}

}  // namespace serac
