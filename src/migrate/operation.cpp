#include <algorithm>
#include <ranges>

#include "base/hash.h"
#include "base/retry.h"
#include "iceberg/schema.h"
#include "iceberg/updates/table_updates.h"
#include "iceberg/write/evolution.h"
#include "iceberg/write/file_set.h"
#include "migrate/assessment.h"
#include "migrate/column_matcher.h"
#include "migrate/draft.h"
#include "migrate/links.h"
#include "migrate/renames.h"
#include "table/claim.h"
#include "table/clean_up.h"
#include "table/dated_names.h"
#include "table/digest.h"
#include "table/own_table.h"
#include "transfer/copier.h"

namespace serac {
namespace {

constexpr int kMostAttempts = 6;
constexpr int kMostListings = 4;
constexpr std::string_view kNameMapping = "schema.name-mapping.default";

// One try at a table: list, read footers, copy, commit.
class Attempt {
 public:
  Attempt(Migrator& migrator, const HiveState& hive, const OperationOptions& options, TableReport& report)
      : migrator_(migrator),
        job_(migrator.job),
        target_(*migrator.target),
        source_(migrator.source->storage()),
        pool_(migrator.resources.pool()),
        hive_(hive),
        id_(hive.table.id),
        options_(options),
        report_(report) {}

  void run(bool is_patient) {
    load_target();
    if (base_ && record_.is_untouched && record_.state == wanted_state(job_, hive_) && !options_.reset) {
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
                         target_.storage().with_defaults(base_->storage_properties));
    compare_files();
    refuse_links_out_of_source(job_, hive_, new_files_);
    read_footers();
    warn_of_what_stays_behind();
    if (options_.dry_run) {
      report_.files_copied = new_files_.size();
      report_.bytes_copied = new_bytes_;
    } else {
      Storage storage = storage_for_writing(target_, id_, base(), metadata_);
      copy_files(storage);
      confirm_files(is_patient);
      commit(storage);
    }
    report_.status = TableStatus::kReplicated;
  }

 private:
  const CatalogEntry* base() const { return base_ ? &*base_ : nullptr; }

  void load_target() {
    base_ = target_.load(id_);
    if (!base_) base_ = follow_rename(migrator_, hive_, options_.dry_run, report_);
    if (!base_) report_.type = OperationType::kCreate;
    if (!base_) return migrator_.observer.missing(report_.table);
    const std::optional<MigrationRecord> record = MigrationRecord::read(migrator_, *base_);
    if (record) record_ = *record;
    if (record_.is_untouched) return;
    if (!options_.overwrite && !(record && options_.reset)) {
      fail(Fault::kRefused, "{}. Nothing was changed; --overwrite replaces it, and keeps it under a dated {}",
           record ? "someone else has committed to the table since serac last did"
                  : "the target holds an unrelated table of that name",
           record ? "tag" : "name");
    }
    report_.type = OperationType::kReplace;
    if (record) return;
    if (!target_.abilities().rename)
      fail(Fault::kRefused,
           "the target holds an unrelated table of that name, and cannot rename it; drop it to go on");
    unrelated_ = std::exchange(base_, std::nullopt);
  }

  // Ids are given by name, so a file that stays means the same as long as these do.
  bool has_other_columns() const {
    if (!base_) return false;
    const auto before = column_names(current_schema(base_->metadata));
    const Json& schema = current_schema(metadata_);
    return before != column_names(schema) || type_name(current_schema(base_->metadata)) != type_name(schema);
  }

  void compare_files() {
    std::map<std::string, FilePointer> unclaimed;
    for (const FilePointer& file : present_.files()) {
      const bool may_stay = !options_.reset && file->content == FileContent::kData &&
                            file->spec_id == metadata_.integer("default-spec-id");
      if (!may_stay || !unclaimed.emplace(file->stamp + file->path, file).second) edit_.removed.insert(file);
    }
    for (const HiveFile& file : hive_.files) {
      const bool stays =
          unclaimed.erase(file.stamp + path_in_table(job_, metadata_, record_.generation, file)) > 0;
      (stays ? kept_files_ : new_files_).push_back(&file);
      if (!stays) new_bytes_ += file.size;
    }
    edit_.removed.insert_range(unclaimed | std::views::values);
    if (base_ && !kept_files_.empty() && record_.is_untouched)
      refuse_renamed_columns(current_schema(base_->metadata), current_schema(metadata_));
  }

  void read_footers() {
    ColumnMatcher matcher(current_schema(metadata_), hive_.table);
    const auto describe = [&](const HiveFile& file) {
      Footer footer = read_footer(source_.at(file.path), file.path, file.size);
      try {
        return DataFile{.format = footer.format,
                        .size = file.size,
                        .rows = footer.rows,
                        .metrics = matcher.match(footer),
                        .split_offsets = std::move(footer.split_offsets),
                        .stamp = file.stamp};
      } catch (const NotCarried& error) {
        throw NotCarried(cat("{}: {}", file.path, error.what()));
      } catch (const Error& error) {
        fail(error.fault(), "{}: {}", file.path, error.what());
      }
    };
    if (has_other_columns())
      pool_.for_each(kept_files_.size(), [&](std::size_t index) { describe(*kept_files_[index]); });
    const std::int64_t spec_id = metadata_.integer("default-spec-id");
    const std::vector<PartitionField> fields = partition_fields(metadata_, spec_id);
    edit_.added.resize(new_files_.size());
    pool_.for_each(new_files_.size(), [&](std::size_t index) {
      const HiveFile& file = *new_files_[index];
      DataFile described = describe(file);
      described.path = path_in_table(job_, metadata_, record_.generation, file);
      described.spec_id = spec_id;
      described.partition = partition_of(hive_, file.folder, fields);
      edit_.added[index] = std::make_shared<const DataFile>(std::move(described));
    });
    Json& properties = metadata_.edit("properties");
    properties.set(kNameMapping,
                   matcher.name_mapping(Json::parse_or_null(properties[kNameMapping].text())).dump());
    report_.warnings.append_range(matcher.warnings());
  }

  void warn_of_what_stays_behind() {
    if (hive_.files.empty() &&
        parse_integer(find_property(hive_.table.parameters, {"numFiles"}).value_or("0")) > 0)
      report_.warnings.push_back(
          cat("the metastore counts files for it, and {} has none", hive_.table.folder.location));
    // A folder that is missing, as when a disk is not mounted here, lists as an empty one.
    if (hive_.files.empty() && !hive_.table.partition_keys.empty() && !hive_.folders.empty())
      report_.warnings.push_back(
          cat("none of its partitions has a file, such as {}", hive_.folders.front().location));
    if (base_ && !options_.dry_run && !options_.reset) return;
    if (const Strings left = migrator_.hive.constraints_and_indexes(id_); !left.empty())
      report_.warnings.push_back("not carried: " + join(left, ", "));
  }

  void copy_files(Storage& storage) {
    const bool copies = job_.data == DataChoice::kCopy;
    migrator_.observer.planned(report_.table, copies ? new_files_.size() : 0, copies ? new_bytes_ : 0);
    if (!copies) return;
    Copier copier(source_, storage, {metadata_.string("location")}, migrator_.resources,
                  [&](std::uint64_t bytes) { migrator_.observer.advanced(report_.table, 0, bytes); });
    std::mutex counting;
    pool_.for_each(new_files_.size(), [&](std::size_t index) {
      FileTransfer transfer{new_files_[index]->path, edit_.added[index]->path, new_files_[index]->size,
                            now_ms()};
      const bool copied = copier.copy({transfer.from, transfer.to, transfer.bytes}).copied;
      migrator_.observer.advanced(report_.table, 1, 0);
      if (!copied) return;
      transfer.duration_ms = now_ms() - transfer.start_ms;
      migrator_.observer.transferred(report_.table, transfer);
      const std::scoped_lock lock(counting);
      ++report_.files_copied;
      report_.bytes_copied += transfer.bytes;
    });
    copier.flush();
  }

  // One that was moved meanwhile would pass for an empty one, and one that was added would be missed.
  bool has_other_partitions() const {
    if (hive_.table.partition_keys.empty()) return false;
    return edit_.removed.empty() ? migrator_.hive.count_folders(hive_.table) != hive_.folders.size()
                                 : migrator_.hive.folders(hive_.table) != hive_.folders;
  }

  // Hive replaces files one by one, so a listing may have caught a write halfway.
  void confirm_files(bool is_patient) {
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
      report_.warnings.push_back(cat("what the table held is kept as the tag {}", tag));
    }
    if (!edit_.added.empty() || !edit_.removed.empty()) present_.next(metadata_, edit_, storage);
    expire_old_snapshots(metadata_, job_.snapshots_kept);
    MigrationRecord{catalog_fingerprint(*migrator_.source),
                    hive_.table.birth,
                    hive_.files_fingerprint(),
                    wanted_state(job_, hive_),
                    record_.generation,
                    carried_properties(hive_.table, job_.carries_properties) | std::views::keys |
                        std::ranges::to<Strings>()}
        .write(metadata_);
    if (unrelated_)
      report_.warnings.push_back(cat("the table that the target had is kept as {}",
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
  const TableId& id_;
  const OperationOptions& options_;
  TableReport& report_;

  std::optional<CatalogEntry> base_;
  std::optional<CatalogEntry> unrelated_;
  MigrationRecord record_;
  Json metadata_;
  FileSet present_;
  std::vector<const HiveFile*> kept_files_;
  std::vector<const HiveFile*> new_files_;  // In the order of edit_.added.
  std::uint64_t new_bytes_ = 0;
  SnapshotEdit edit_;
};

// A table that changes during every attempt may still be quiet between two listings.
HiveState look_until_quiet(Migrator& migrator, const TableId& id, int most_listings) {
  std::string before;
  for (int listings = 1;; ++listings) {
    HiveState hive(migrator.hive, migrator.source->storage(), id, migrator.resources.pool());
    if (listings == most_listings || hive.files_fingerprint() == before) return hive;
    before = hive.files_fingerprint();
  }
}

void run_attempts(Migrator& migrator, const TableId& id, const OperationOptions& options,
                  TableReport& report) {
  for (int attempts = 1;; ++attempts) {
    std::optional<HiveState> hive;
    try {
      report.start_ms = now_ms();
      report.changed_since = false;
      if (report.type != OperationType::kRename) report.warnings.clear();
      const bool is_patient = attempts < kMostAttempts / 2;
      hive.emplace(look_until_quiet(migrator, id, is_patient ? 1 : kMostListings));
      return Attempt(migrator, *hive, options, report).run(is_patient);
    } catch (const Error& error) {
      const Fault fault = error.fault();
      if (fault == Fault::kCommitUnknown) report.status = TableStatus::kReplicated;
      // A file that Hive has written again has another size, or no footer yet.
      const bool has_moved_on =
          fault == Fault::kDamaged && hive &&
          hive->list_files(migrator.source->storage(), migrator.resources.pool()) != hive->files;
      const bool is_gone = fault == Fault::kNotFound && !hive && !migrator.hive.table(id);
      if (attempts == kMostAttempts || is_gone ||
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
    const CatalogEntry entry = load_existing(*migrator.target, id);
    if (!MigrationRecord::read(migrator, entry).value_or(MigrationRecord{}).is_untouched) return;
    Storage storage = migrator.target->storage().with_defaults(entry.storage_properties);
    clean_up(storage, entry, migrator.job.retention, options.confirm_deletions, migrator.resources.pool(),
             report);
  });
  if (failure) report.warnings.push_back("clean-up failed: " + *failure);
}

}  // namespace

TableReport migrate_table(Migrator& migrator, const TableId& id, const OperationOptions& options) {
  TableReport report{.table = id.to_string(), .start_ms = now_ms()};
  const auto failure = failure_of([&] {
    const Claim claim = wait_for_claim(owner_fingerprint(*migrator.target, id));
    try {
      run_attempts(migrator, id, options.for_table(id), report);
    } catch (const NotCarried& reason) {
      // One that was migrated before must not go stale in silence.
      std::optional<CatalogEntry> entry;
      failure_of([&] { entry = migrator.target->load(id); });
      if (entry && MigrationRecord::read(migrator, *entry))
        fail(Fault::kRefused, "it can no longer be migrated: {}", reason.what());
      report = {.table = report.table,
                .status = TableStatus::kSkipped,
                .error = reason.what(),
                .start_ms = report.start_ms};
      return;
    }
    if (options.clean_up && !options.dry_run) clean_up_table(migrator, id, options, report);
  });
  if (failure) report.status = TableStatus::kFailed;
  if (failure) report.error = *failure;
  return report;
}

}  // namespace serac
