#include <algorithm>
#include <ranges>

#include "iceberg/columnar/footer.h"
#include "iceberg/schema.h"
#include "iceberg/write/file_set.h"
#include "migrate/assessment.h"
#include "migrate/draft.h"
#include "migrate/links.h"
#include "table/dated_names.h"
#include "transfer/compare.h"
#include "transfer/copier.h"

namespace serac {
namespace {

// Compares one table's columns, partitions, files and row counts with Hive's.
class TableCheck {
 public:
  TableCheck(Migrator& migrator, const HiveState& hive, const CatalogEntry& entry, Depth depth)
      : migrator_(migrator),
        hive_(hive),
        entry_(entry),
        depth_(depth),
        source_(migrator.source->storage()),
        storage_(migrator.target->storage().with_defaults(entry.storage_properties)),
        record_(MigrationRecord::read(migrator, entry).value_or(MigrationRecord{})) {}

  CheckReport run() {
    if (!record_.is_untouched) add(entry_.metadata_location, "it is not as this migration left it");
    if (type_name(current_schema(entry_.metadata)) != type_name(hive_.schema))
      differences_.push_back({entry_.metadata_location, "its columns differ from Hive's"});
    const std::int64_t spec_id = entry_.metadata.optional_integer("default-spec-id").value_or(0);
    fields_ = partition_fields(entry_.metadata, spec_id);
    std::multimap<std::string, FilePointer> unclaimed;
    for (const FilePointer& file :
         FileSet(entry_.metadata, TableMetadata(entry_.metadata).current_snapshot_id, storage_).files())
      unclaimed.emplace(file->stamp + file->path, file);
    std::vector<std::pair<const HiveFile*, FilePointer>> files;
    for (const HiveFile& file : hive_.files) {
      const auto found = unclaimed.extract(
          file.stamp + path_in_table(migrator_.job, entry_.metadata, record_.generation, file));
      const std::string partition = hive_.partition_name(file.folder);
      if (found.empty())
        differences_.push_back(
            {file.path, partition.empty() ? "the table lacks this file"
                                          : cat("the table lacks this file of partition {}", partition)});
      if (!found.empty()) files.emplace_back(&file, found.mapped());
    }
    for (const FilePointer& file : unclaimed | std::views::values) {
      differences_.push_back({file->path, "Hive does not have this file"});
      files.emplace_back(nullptr, file);
    }
    migrator_.resources.pool().for_each(
        files.size(), [&](std::size_t index) { check_file(files[index].first, *files[index].second); });
    return conclude(files.size());
  }

  std::vector<CopyTask> damaged;

 private:
  void add(const std::string& path, std::string reason, const HiveFile* original = nullptr) {
    const std::scoped_lock lock(mutex_);
    problems_.push_back({path, std::move(reason)});
    if (original != nullptr && original->path != path)
      damaged.push_back({original->path, path, original->size});
  }

  void check_file(const HiveFile* original, const DataFile& file) {
    if (original != nullptr && fields_.size() == hive_.table.partition_keys.size() &&
        file.partition != partition_of(hive_, original->folder, fields_))
      differs(file.path, cat("it is not in Hive's partition, {}", hive_.partition_name(original->folder)));
    // That Hive has deleted a file of its own is a change like any other.
    if (depth_ == Depth::kMetadata || (original == nullptr && migrator_.job.data == DataChoice::kShared))
      return;
    const bool is_copy = migrator_.job.data == DataChoice::kCopy;
    const std::optional<FileInfo> info = (is_copy ? storage_ : source_).stat(file.path);
    if (!info) return add(file.path, "it is missing", original);
    if (info->size != file.size)
      return add(file.path, cat("it is {} bytes long, and the table records {}", info->size, file.size),
                 original);
    if (original == nullptr) return;
    if (const std::int64_t rows =
            read_footer(source_.at(original->path), original->path, original->size).rows;
        rows != file.rows)
      add(file.path, cat("the table records {} rows, and Hive's file has {}", file.rows, rows));
    if (depth_ == Depth::kBytes && is_copy &&
        !same_bytes(source_, original->path, storage_, file.path, file.size, migrator_.resources))
      add(file.path, cat("its bytes differ from {}", original->path), original);
  }

  void differs(const std::string& path, std::string reason) {
    const std::scoped_lock lock(mutex_);
    differences_.push_back({path, std::move(reason)});
  }

  CheckReport conclude(std::size_t files) {
    CheckReport report{.table = hive_.table.id.to_string(),
                       .metadata_location = entry_.metadata_location,
                       .files_checked = depth_ == Depth::kMetadata ? 0 : files};
    const bool is_behind = record_.is_untouched && record_.state != wanted_state(migrator_.job, hive_);
    report.commits_behind = is_behind ? 1 : 0;
    report.status = is_behind ? CheckStatus::kBehind : CheckStatus::kConsistent;
    if (!problems_.empty() || (!is_behind && !differences_.empty()))
      report.status = CheckStatus::kInconsistent;
    report.problems = std::move(problems_);
    report.problems.append_range(differences_);
    std::ranges::sort(report.problems);
    return report;
  }

  Migrator& migrator_;
  const HiveState& hive_;
  const CatalogEntry& entry_;
  const Depth depth_;
  const Storage& source_;
  const Storage storage_;
  const MigrationRecord record_;
  std::vector<PartitionField> fields_;
  std::mutex mutex_;
  std::vector<Problem> problems_;
  std::vector<Problem> differences_;  // They are no fault if Hive has moved on.
};

CheckReport check_once(Migrator& migrator, const TableId& id, const CheckOptions& options,
                       bool mends_copies) {
  const std::optional<CatalogEntry> entry = migrator.target->load(id);
  const bool is_migrated = entry && MigrationRecord::read(migrator, *entry);
  const auto fault = [&](std::string reason) {
    return CheckReport{.table = id.to_string(),
                       .status = CheckStatus::kInconsistent,
                       .problems = {{id.to_string(), std::move(reason)}}};
  };
  if (!migrator.hive.table(id))
    return is_migrated ? fault("the table is in the target alone")
                       : CheckReport{id.to_string(), CheckStatus::kSkipped};
  if (!is_migrated) {
    const TableReport assessed = migrate_table(migrator, id, {.overwrite = true, .dry_run = true});
    if (assessed.status == TableStatus::kSkipped)
      return {.table = id.to_string(), .status = CheckStatus::kSkipped, .error = assessed.error};
    return fault(entry ? "the target holds an unrelated table of that name"
                       : "the table is missing from the target");
  }
  const HiveState hive(migrator.hive, migrator.source->storage(), id, migrator.resources.pool());
  TableCheck check(migrator, hive, *entry, options.depth);
  CheckReport report = check.run();
  if (!mends_copies || check.damaged.empty()) return report;
  refuse_links_out_of_target(migrator.job, entry->metadata.string("location"));
  Storage storage = migrator.target->storage().with_defaults(entry->storage_properties);
  Copier copier(migrator.source->storage(), storage, {entry->metadata.string("location")}, migrator.resources,
                [](std::uint64_t) {});
  for (const CopyTask& task : check.damaged) copier.repair(task, true);
  copier.flush();
  return report;
}

CheckReport check_table(Migrator& migrator, const TableId& id, const CheckOptions& options) {
  CheckReport first = check_once(migrator, id, options, options.repair);
  if (!options.repair || first.problems.empty()) return first;
  const std::string failure =
      migrator.hive.table(id) ? migrate_table(migrator, id, {.overwrite = options.overwrite}).error : "";
  CheckReport report = check_once(migrator, id, options, false);
  if (!failure.empty()) report.error = "cannot repair it: " + failure;
  std::ranges::set_difference(first.problems, report.problems, std::back_inserter(report.repaired));
  return report;
}

}  // namespace

std::vector<CheckReport> check_migration(Migrator& migrator, const CheckOptions& options) {
  auto both = migrator.list() | std::ranges::to<std::set>();
  for (const Selected& table : migrator.selection.neighbours(*migrator.target)) {
    if (table.kind == ObjectKind::kTable && migrator.selection.covers(table.id) &&
        !is_displaced_name(table.id.name))
      both.insert(table.id);
  }
  const std::vector<TableId> ids(both.begin(), both.end());
  std::vector<CheckReport> reports(ids.size());
  const auto check = [&](std::size_t index) {
    CheckReport& report = reports[index];
    if (const auto failure = failure_of([&] { report = check_table(migrator, ids[index], options); }))
      report = {.table = ids[index].to_string(), .error = *failure};
    if (report.status != CheckStatus::kSkipped || !report.error.empty()) migrator.observer.checked(report);
  };
  migrator.resources.pool().for_each(ids.size(), check, kTablesAtOnce);
  // The target's own tables are none of the job's.
  std::erase_if(reports, [](const CheckReport& report) {
    return report.status == CheckStatus::kSkipped && report.error.empty();
  });
  return reports;
}

}  // namespace serac
