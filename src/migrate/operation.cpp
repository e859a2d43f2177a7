#include <algorithm>
#include <ranges>

#include "base/hash.h"
#include "base/retry.h"
#include "iceberg/schema.h"
#include "iceberg/updates/table_updates.h"
#include "iceberg/write/evolution.h"
#include "iceberg/write/file_set.h"
#include "migrate/absence.h"
#include "migrate/assessment.h"
#include "migrate/cut_over.h"
#include "migrate/draft.h"
#include "migrate/record.h"
#include "migrate/table_files.h"
#include "table/clean_up.h"
#include "table/clean_up_fence.h"
#include "table/dated_names.h"
#include "table/digest.h"
#include "table/name_lock.h"
#include "table/own_table.h"
#include "table/ownership.h"
#include "table/presence.h"
#include "table/target_links.h"

namespace serac {
namespace {

constexpr int kMaxAttempts = 6;
constexpr int kMaxListings = 4;

// One try at a table: list, read footers, copy, commit.
class Attempt {
 public:
  Attempt(Migrator& migrator, const HiveState& hive, const TableId& name_in_target,
          const OperationOptions& options, TableReport& report)
      : migrator_(migrator),
        job_(migrator.job),
        target_(*migrator.target),
        source_(migrator.source->storage()),
        pool_(migrator.resources.pool()),
        hive_(hive),
        id_(migrator.in_target(hive.table.id)),
        name_in_target_(name_in_target),
        options_(options),
        report_(report) {}

  void run(bool is_patient) {
    load_target();
    if (base_ && record_.is_untouched && record_.state == wanted_state(job_, hive_) && !options_.reset) {
      hive_.confirm_empty_partitions(source_, pool_);
      if (report_.status == TableStatus::kFailed) report_.status = TableStatus::kUnchanged;
      report_.metadata_location = base_->metadata_location;
      return;
    }
    if (options_.reset || !base_) record_.generation = base_ ? random_uuid().substr(0, 8) : "0";
    metadata_ = draft_table(migrator_, hive_, base(), record_);
    refuse_links_out_of_target(job_, metadata_.string("location"));
    target_.check_commit(id_, base(), metadata_);
    if (base_)
      present_ = FileSet(metadata_, TableMetadata(metadata_).current_snapshot_id,
                         target_.storage().with(base_->vended));
    TableFiles files(migrator_, hive_, metadata_, record_.generation, present_.files(), options_.reset);
    if (base_ && record_.is_untouched && files.keeps_files_with_names() && !reads_by_position(hive_.table))
      refuse_renamed_columns(current_schema(base_->metadata), current_schema(metadata_));
    confirm_removals(files.partitions_that_lose_files());
    files.assess(!record_.is_untouched || record_.rules != wanted_rules(job_, hive_) || has_other_columns(),
                 report_);
    warn_of_what_stays_behind();
    if (options_.dry_run) {
      files.count_new(report_);
    } else {
      const std::string planned = metadata_.string("location");
      Storage storage = storage_for_writing(target_, id_, base(), metadata_);
      if (metadata_.string("location") != planned) {
        target_.abandon_table(id_);
        fail(Fault::kRefused,
             "the catalog wants the table in {}, and not in {}; change the target's warehouse, or migrate "
             "into another catalog and replicate from there",
             metadata_.string("location"), planned);
      }
      WriteMarker marker(storage, metadata_.string("location"));
      edit_ = files.write(storage, marker, report_);
      confirm_files(is_patient);
      marker.commit([&] { commit(storage); });
    }
    report_.status = TableStatus::kReplicated;
  }

 private:
  const CatalogEntry* base() const { return base_ ? &*base_ : nullptr; }

  void load_target() {
    base_ = load_even_if_lost(target_, name_in_target_);
    const std::optional<MigrationRecord> record =
        base_ ? MigrationRecord::read(migrator_, *base_) : std::nullopt;
    if (record) record_ = *record;
    if (record_.is_cut_over) throw NothingToMigrate(kWasCutOver);
    Writer{job_.name, job_.jobs_writing}.refuse_overlap(*migrator_.source, target_, id_, record_.job,
                                                        options_.dry_run);
    if (!base_ || is_lost(base_)) {
      report_.type = OperationType::kCreate;
      migrator_.observer.missing(report_.table);
      drop_lost(target_, id_, base_, options_.overwrite || options_.reset, options_.dry_run);
      return;
    }
    if (record_.is_untouched) return;
    if (!options_.overwrite && !(record && options_.reset)) {
      fail(Cause::kTargetDiverged,
           "{}. Nothing was changed; --overwrite replaces it, and keeps it under a dated {}",
           record ? "someone else has committed to the table since serac last did"
                  : "the target holds an unrelated table of that name",
           record ? "tag" : "name");
    }
    report_.type = OperationType::kReplace;
    if (record) return;
    require_renames(target_);
    unrelated_ = std::exchange(base_, std::nullopt);
  }

  // Ids are given by name, so a file that stays means the same as long as these do.
  bool has_other_columns() const {
    if (!base_) return false;
    const auto before = column_names(current_schema(base_->metadata));
    const Json& schema = current_schema(metadata_);
    return before != column_names(schema) || type_name(current_schema(base_->metadata)) != type_name(schema);
  }

  void confirm_removals(const std::set<Partition>& had_files) {
    const bool would_begin_empty = !base_ && hive_.files.empty();
    if (options_.confirm_deletions || (had_files.empty() && !would_begin_empty)) return;
    hive_.confirm_empty_partitions(source_, pool_);
    refuse_absent_folders(hive_, source_, pool_,
                          partition_fields(metadata_, metadata_.integer("default-spec-id")),
                          would_begin_empty ? nullptr : &had_files);
  }

  void warn_of_what_stays_behind() {
    if (hive_.files.empty() && !hive_.table.partition_keys.empty() && !hive_.folders.empty())
      report_.warnings.push_back(
          format("none of its partitions has a file, such as {}", hive_.folders.front().location));
    if (base_ && !options_.dry_run && !options_.reset) return;
    if (const Strings left = migrator_.hive->constraints_and_indexes(hive_.table.id); !left.empty())
      report_.warnings.push_back("not carried: " + join(left, ", "));
  }

  // One that was moved meanwhile would pass for an empty one, and one that was added would be missed.
  bool has_other_partitions() const {
    if (hive_.table.partition_keys.empty()) return false;
    return edit_.removed.empty() ? migrator_.hive->count_folders(hive_.table) != hive_.folders.size()
                                 : migrator_.hive->folders(hive_.table) != hive_.folders;
  }

  // Hive replaces files one by one, so a listing may have caught a write halfway.
  void confirm_files(bool is_patient) {
    hive_.confirm_empty_partitions(source_, pool_);
    if (is_patient && has_other_partitions())
      fail(Fault::kNotFound, "its partitions keep changing while they are read");
    const std::vector<HiveFile> now = hive_.list_files(source_, pool_);
    if (now == hive_.files) return;
    const auto stamps = now | std::views::transform(&HiveFile::stamp) | std::ranges::to<std::set>();
    // A table that keeps growing must get through in the end.
    report_.changed_since = true;
    if (is_patient ||
        !std::ranges::all_of(hive_.files, [&](const HiveFile& file) { return stamps.contains(file.stamp); }))
      fail(Fault::kNotFound, "its files keep changing while they are read");
  }

  void commit(Storage& storage) {
    const std::optional<std::int64_t> foreign = record_.is_untouched ? std::nullopt : present_.snapshot_id();
    if (foreign) {
      const std::string tag = displaced_name({{}, "serac"}, *base()).name;
      metadata_ = apply_table_updates(metadata_, Json::array({ref_update(tag, *foreign, "tag")}), now_ms());
      report_.warnings.push_back(format("what the table held is kept as the tag {}", tag));
    }
    if (!edit_.added.empty() || !edit_.removed.empty()) present_.next(metadata_, edit_, storage);
    expire_old_snapshots(metadata_, job_.snapshots_kept);
    MigrationRecord{catalog_fingerprint(*migrator_.source),
                    hive_.table.birth,
                    hive_.files_fingerprint(),
                    wanted_state(job_, hive_),
                    record_.generation,
                    carried_properties(hive_.table, job_.carries_properties) | std::views::keys |
                        std::ranges::to<Strings>(),
                    job_.name,
                    wanted_rules(job_, hive_)}
        .write(metadata_);
    if (unrelated_)
      report_.warnings.push_back(format("the table that the target had is kept as {}",
                                        move_aside(target_, id_, *unrelated_).to_string()));
    report_.metadata_location =
        commit_own_table(target_, storage, id_, base(), std::move(metadata_)).metadata_location;
  }

  Migrator& migrator_;
  const Migration& job_;
  Catalog& target_;
  const Storage& source_;
  ThreadPool& pool_;
  const HiveState& hive_;
  const TableId id_;
  const TableId& name_in_target_;
  const OperationOptions& options_;
  TableReport& report_;

  std::optional<CatalogEntry> base_;
  std::optional<CatalogEntry> unrelated_;
  MigrationRecord record_;
  Json metadata_;
  FileSet present_;
  SnapshotEdit edit_;
};

// A table that changes during every attempt may still be quiet between two listings.
HiveState look_until_quiet(Migrator& migrator, const TableId& id, int max_listings) {
  std::string before;
  for (int listings = 1;; ++listings) {
    HiveState hive(*migrator.hive, migrator.source->storage(), id, migrator.resources.pool());
    if (listings == max_listings) return hive;
    std::string files = hive.files_fingerprint();
    if (files == before) return hive;
    before = std::move(files);
  }
}

void run_attempts(Migrator& migrator, const TableId& id, const TableId& name_in_target,
                  const OperationOptions& options, TableReport& report) {
  for (int attempts = 1;; ++attempts) {
    std::optional<HiveState> hive;
    try {
      report.started = Moment::now();
      report.changed_since = false;
      report.warnings.clear();
      report.assessment.clear();
      const bool is_patient = attempts < kMaxAttempts / 2;
      hive.emplace(look_until_quiet(migrator, id, is_patient ? 1 : kMaxListings));
      return Attempt(migrator, *hive, name_in_target, options, report).run(is_patient);
    } catch (const Error& error) {
      const Fault fault = error.fault();
      if (fault == Fault::kCommitUnknown) report.status = TableStatus::kReplicated;
      // A file that Hive has written again has another size, or no footer yet.
      const bool has_moved_on =
          fault == Fault::kDamaged && hive &&
          hive->list_files(migrator.source->storage(), migrator.resources.pool()) != hive->files;
      const bool is_gone = fault == Fault::kNotFound && !hive && !migrator.hive->table(id);
      if (attempts == kMaxAttempts || is_gone ||
          (!has_moved_on && fault != Fault::kNotFound && fault != Fault::kConflict &&
           fault != Fault::kCommitUnknown))
        throw;
    }
    RetryPolicy{}.wait_before_retry(attempts);
  }
}

void clean_up_table(Migrator& migrator, const TableId& id, const OperationOptions& options,
                    TableReport& report) {
  const auto failure = failure_of([&] {
    const CatalogEntry entry = load_existing(*migrator.target, migrator.in_target(id));
    if (!MigrationRecord::read(migrator, entry).value_or(MigrationRecord{}).is_untouched) return;
    clean_up(*migrator.target, migrator.in_target(id), entry, migrator.job.retention,
             options.confirm_deletions, migrator.resources.pool(), report);
  });
  if (failure) report.warnings.emplace_back(failure->within("clean-up failed").what());
}

}  // namespace

TableReport migrate_table(Migrator& migrator, const TableId& id, const OperationOptions& options,
                          const std::optional<TableId>& name_in_target) {
  TableReport report{.table = id.to_string()};
  const auto failure = failure_of([&] {
    const NameLock name_lock = lock_name(owner_fingerprint(*migrator.target, migrator.in_target(id)));
    try {
      run_attempts(migrator, id, name_in_target.value_or(migrator.in_target(id)), options.for_table(id),
                   report);
    } catch (const Error& error) {
      if (error.fault() == Fault::kStopped) throw;
      const bool is_nothing = dynamic_cast<const NothingToMigrate*>(&error) != nullptr;
      std::optional<MigrationRecord> record;
      const auto unreadable = failure_of([&] {
        if (const auto entry = migrator.target->load(migrator.in_target(id)))
          record = MigrationRecord::read(migrator, *entry);
      });
      if (is_nothing && unreadable && unreadable->fault() != Fault::kRefused) throw Error(*unreadable);
      const bool is_cut_over = record && record->is_cut_over;
      // One that was migrated before must not go stale in silence.
      if (record && !is_cut_over && dynamic_cast<const NotCarried*>(&error) != nullptr)
        throw error.within("it can no longer be migrated");
      if (!is_nothing && !is_cut_over) throw;
      report = {.table = report.table, .started = report.started};
      return report.skip(is_cut_over ? kWasCutOver : error.what());
    }
    if (options.clean_up && !options.dry_run) clean_up_table(migrator, id, options, report);
  });
  if (failure) report.set_failure(*failure);
  report.warnings.append_range(migrator.target->take_warnings(migrator.in_target(id)));
  return report;
}

}  // namespace serac
