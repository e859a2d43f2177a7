#include <algorithm>
#include <ranges>

#include "engine/renames.h"
#include "iceberg/columnar/footer.h"
#include "iceberg/write/file_set.h"
#include "migrate/assessment.h"
#include "migrate/cut_over.h"
#include "migrate/draft.h"
#include "migrate/migration_target.h"
#include "migrate/table_files.h"
#include "rewrite/tasks.h"
#include "table/own_check.h"
#include "table/presence.h"
#include "table/target_links.h"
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
        storage_(migrator.target->storage().with(entry.vended)),
        record_(MigrationRecord::read(migrator, entry).value_or(MigrationRecord{})),
        work_(source_, storage_, migrator.resources) {}

  CheckReport run() {
    if (!record_.is_untouched) add(entry_.metadata_location, "it is not as this migration left it");
    if (!hive_.has_columns(current_schema(entry_.metadata)))
      differences_.push_back({entry_.metadata_location, "its columns differ from Hive's"});
    const std::int64_t spec_id = entry_.metadata.optional_integer("default-spec-id").value_or(0);
    fields_ = partition_fields(entry_.metadata, spec_id);
    Json metadata = entry_.metadata;
    const FileSet present(metadata, TableMetadata(metadata).current_snapshot_id, storage_);
    TableFiles files(migrator_, hive_, metadata, record_.generation, present.files(), false);
    std::vector<TableFiles::Unit> units;
    for (const TableFiles::Unit& unit : files.units()) {
      const std::string partition = hive_.partition_name(unit.file->folder);
      if (unit.stored.empty())
        differences_.push_back(
            {unit.file->path, partition.empty()
                                  ? "the table lacks this file"
                                  : format("the table lacks this file of partition {}", partition)});
      if (!unit.stored.empty()) units.push_back(unit);
    }
    for (const FilePointer& file : files.strays()) {
      differences_.push_back({file->path, "Hive does not have this file"});
      units.push_back({.stored = {file}});
    }
    for (const FilePointer& file : files.deletes()) units.push_back({.stored = {file}});
    // Otherwise the files were made for other columns, or from other rows.
    const bool is_comparable =
        record_.rules == wanted_rules(migrator_.job, hive_) && hive_.has_columns(current_schema(metadata));
    const ColumnMatcher* matcher = is_comparable ? &files.matcher() : nullptr;
    migrator_.resources.pool().for_each(units.size(),
                                        [&](std::size_t index) { check_unit(units[index], matcher); });
    work_.finish();
    if (is_comparable && depth_ != Depth::kMetadata && differences_.empty()) check_deletes(files);
    return conclude(units.size());
  }

  // Writes the damaged files again.
  void repair() {
    refuse_links_out_of_target(migrator_.job, entry_.metadata.string("location"));
    Storage storage = storage_;
    Copier copier(source_, storage, {entry_.metadata.string("location")}, migrator_.resources,
                  [](std::uint64_t) {});
    for (const CopyTask& task : copies_) copier.repair(task, true);
    copier.flush();
    for (const auto& rewrite : rewrites_) rewrite(storage);
  }

  bool can_repair() const { return !copies_.empty() || !rewrites_.empty(); }

 private:
  void add(const std::string& path, std::string reason) {
    const std::scoped_lock lock(mutex_);
    problems_.push_back({path, std::move(reason)});
  }

  bool is_whole(const DataFile& file, const Storage& storage) {
    const std::optional<std::string> reason = find_wrong_size(storage, file);
    if (reason) add(file.path, *reason);
    return !reason;
  }

  void check_unit(const TableFiles::Unit& unit, const ColumnMatcher* matcher) {
    const DataFile& first = *unit.stored.front();
    const HiveFile* original = unit.file;
    if (original != nullptr && fields_.size() == hive_.table.partition_keys.size() &&
        first.partition != partition_of(hive_, original->folder, fields_))
      differs(first.path,
              format("it is not in Hive's partition, {}", hive_.partition_name(original->folder)));
    const bool is_shared = migrator_.job.data == DataChoice::kShared && !is_rewritten(first);
    // That Hive has deleted a file of its own is a change like any other.
    if (depth_ == Depth::kMetadata || (original == nullptr && is_shared)) return;
    bool is_intact = true;
    for (const FilePointer& file : unit.stored) is_intact &= is_whole(*file, is_shared ? source_ : storage_);
    if (original == nullptr) return;
    is_rewritten(first) ? check_rewritten(unit, matcher, is_intact)
                        : check_adopted(*original, first, is_intact);
  }

  void check_adopted(const HiveFile& original, const DataFile& file, bool is_intact) {
    // Avro has no count of its rows.
    if (is_intact && file.format != FileFormat::kAvro) {
      if (const std::int64_t rows = read_footer(source_.at(original.path), original.path, original.size).rows;
          rows != file.rows)
        add(file.path, format("the table records {} rows, and Hive's file has {}", file.rows, rows));
    }
    if (original.path == file.path) return;
    const auto copy_again = [this, &original, &file] {
      const std::scoped_lock lock(mutex_);
      copies_.push_back({original.path, file.path, original.size});
    };
    if (!is_intact) return copy_again();
    if (depth_ != Depth::kBytes) return;
    work_.compare(original.path, file.path, file.size,
                  [this, &original, &file, copy_again](const std::optional<std::string>& common) {
                    if (common) return;
                    add(file.path, format("its bytes differ from {}", original.path));
                    copy_again();
                  });
  }

  void check_rewritten(const TableFiles::Unit& unit, const ColumnMatcher* matcher, bool is_intact) {
    if (matcher == nullptr) return;
    const auto rewrite_again = [this, &unit, matcher] {
      auto repair = [input = matcher->input_of(*unit.file), parts = unit.stored](Storage& storage) {
        rewrite::rewrite_file(input,
                              {storage, [&](std::size_t part, bool) { return parts.at(part)->path; }, true});
      };
      const std::scoped_lock lock(mutex_);
      rewrites_.emplace_back(std::move(repair));
    };
    if (!is_intact) return rewrite_again();
    if (depth_ != Depth::kBytes) return;
    rewrite::compare_rows(work_, matcher->input_of(*unit.file), unit.stored,
                          [this, &unit, rewrite_again](const std::optional<std::string>& difference) {
                            if (!difference) return;
                            add(unit.stored.front()->path, *difference);
                            rewrite_again();
                          });
  }

  void check_deletes(const TableFiles& files) {
    for (const DeleteTask& task : files.delete_tasks()) {
      const auto found = std::ranges::find(files.deletes(), task.stamp, &DataFile::stamp);
      const FilePointer stored = found == files.deletes().end() ? nullptr : *found;
      const bool is_lost = stored && std::ranges::contains(problems_, stored->path, &Problem::path);
      if (!is_lost && depth_ != Depth::kBytes) continue;
      DeletedRows rows = find_deleted_rows({task}, source_).front();
      if (!stored) {
        if (!rows.empty()) differences_.push_back({task.file->path, "the table lacks these deletes"});
        continue;
      }
      if (!is_lost && has_deletes(storage_, *stored, rows)) continue;
      if (!is_lost) add(stored->path, format("it deletes other rows than {}", task.file->path));
      rewrites_.emplace_back([stored, rows = std::move(rows)](Storage& storage) {
        storage.at(stored->path).remove(stored->path);
        write_position_deletes(storage, stored->path, *stored, rows);
      });
    }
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
  FileWork work_;
  std::vector<PartitionField> fields_;
  std::mutex mutex_;
  std::vector<CopyTask> copies_;
  std::vector<std::function<void(Storage&)>> rewrites_;
  std::vector<Problem> problems_;
  std::vector<Problem> differences_;  // They are no fault if Hive has moved on.
};

CheckReport check_once(Migrator& migrator, const TableId& id, const CheckOptions& options,
                       bool repairs_copies) {
  const std::optional<CatalogEntry> entry = load_even_if_lost(*migrator.target, migrator.in_target(id));
  const std::optional<MigrationRecord> record =
      entry ? MigrationRecord::read(migrator, *entry) : std::nullopt;
  if (record && record->is_cut_over)
    return {.table = id.to_string(), .status = CheckStatus::kSkipped, .error = kWasCutOver};
  const bool is_migrated = record.has_value();
  const auto fault = [&](std::string reason) {
    return CheckReport{.table = id.to_string(),
                       .status = CheckStatus::kInconsistent,
                       .problems = {{id.to_string(), std::move(reason)}},
                       .is_absent = !entry,
                       .is_left_over = is_migrated};
  };
  if (!migrator.hive->table(id))
    return is_migrated ? fault("the table is in the target alone")
                       : CheckReport{id.to_string(), CheckStatus::kSkipped};
  if (!is_migrated) {
    const TableReport assessed = migrate_table(migrator, id, {.overwrite = true, .dry_run = true});
    if (assessed.status == TableStatus::kSkipped)
      return {.table = id.to_string(), .status = CheckStatus::kSkipped, .error = assessed.error};
    if (assessed.error_kind.is(Cause::kUnsupported)) fail(Cause::kUnsupported, "{}", assessed.error);
    return fault(why_not_own(entry));
  }
  const HiveState hive(*migrator.hive, migrator.source->storage(), id, migrator.resources.pool());
  TableCheck check(migrator, hive, *entry, options.depth);
  CheckReport report = check.run();
  if (repairs_copies && check.can_repair()) check.repair();
  return report;
}

CheckReport check_table(Migrator& migrator, const TableId& id, const CheckOptions& options,
                        MigrationTarget& target, RenameFinder& renames) {
  CheckReport first = check_once(migrator, id, options, options.repair);
  if (!options.repair || first.problems.empty()) return first;
  if (const std::optional<Newcomer> newcomer = target.as_newcomer(id))
    renames.follow(migrator.in_target(id), *newcomer, false);
  const std::optional<Error> failure =
      migrator.hive->table(id) ? migrate_table(migrator, id, {.overwrite = options.overwrite}).failure()
                               : std::nullopt;
  return with_repairs(first, check_once(migrator, id, options, false), failure);
}

}  // namespace

CheckReport check_migrated_table(Migrator& migrator, const TableId& id, Depth depth) {
  return check_once(migrator, id, {.depth = depth}, false);
}

std::vector<CheckReport> check_migration(Migrator& migrator, const CheckOptions& options) {
  auto both = migrator.list() | std::ranges::to<std::set>();
  for (const Selected& table : migrator.selection.left_in_target(*migrator.target, both)) {
    if (table.kind == ObjectKind::kTable) both.insert(migrator.selection.sources_of(table.id).back());
  }
  MigrationTarget target(migrator);
  RenameFinder renames(target);
  return check_each({both.begin(), both.end()}, migrator.resources.pool(), migrator.observer,
                    [&](const TableId& id) { return check_table(migrator, id, options, target, renames); });
}

}  // namespace serac
