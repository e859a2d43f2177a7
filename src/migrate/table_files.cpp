#include "migrate/table_files.h"

#include <algorithm>
#include <ranges>

#include "migrate/assessment.h"
#include "migrate/draft.h"
#include "migrate/links.h"
#include "rewrite/tasks.h"
#include "transfer/copier.h"

namespace serac {
namespace {

constexpr std::size_t kMaxReasons = 10;

// A rewritten file's stamp is Hive's, the recipe, its place among the parts, and their count.
struct PartStamp {
  explicit PartStamp(const DataFile& file) {
    Strings parts = split(file.stamp, '+');
    parts.resize(4);
    recipe = parts[1];
    index = parse_integer(parts[2]).value_or(0);
    count = parse_integer(parts[3]).value_or(0);
  }

  std::string recipe;
  std::int64_t index = 0;
  std::int64_t count = 0;
};

struct Amount {
  void add(const HiveFile& file) {
    ++files;
    bytes += file.size;
  }
  std::string text() const { return format("{}, {}", count_of(files, "file"), format_bytes(bytes)); }

  std::uint64_t files = 0;
  std::uint64_t bytes = 0;
};

}  // namespace

std::string hive_stamp_of(const DataFile& file) { return file.stamp.substr(0, file.stamp.find('+')); }

bool is_rewritten(const DataFile& file) { return file.stamp.contains('+'); }

TableFiles::TableFiles(Migrator& migrator, const HiveState& hive, Json& metadata, std::string generation,
                       const std::vector<FilePointer>& present, bool starts_over)
    : migrator_(migrator),
      hive_(hive),
      metadata_(metadata),
      generation_(std::move(generation)),
      spec_id_(metadata.optional_integer("default-spec-id").value_or(0)),
      fields_(partition_fields(metadata, spec_id_)) {
  std::map<std::string, std::vector<FilePointer>> unmatched;
  for (const FilePointer& file : present)
    (starts_over || file->spec_id != spec_id_ ? strays_ : unmatched[hive_stamp_of(*file)]).push_back(file);
  for (const HiveFile& file : hive.files) {
    auto found = unmatched.extract(file.stamp);
    std::vector<FilePointer> stored = found ? std::move(found.mapped()) : std::vector<FilePointer>{};
    if (file.writes.is_delete) {
      deletes_.append_range(stored);
      continue;
    }
    if (!is_complete(file, stored)) strays_.append_range(std::exchange(stored, {}));
    units_.push_back({&file, std::move(stored)});
  }
  strays_.append_range(unmatched | std::views::values | std::views::join);
}

// Sorts the parts.
bool TableFiles::is_complete(const HiveFile& file, std::vector<FilePointer>& stored) const {
  if (stored.empty() || !is_rewritten(*stored.front()))
    return stored.size() == 1 &&
           stored.front()->path == path_in_table(migrator_.job, metadata_, generation_, file);
  std::ranges::sort(stored, {}, [](const FilePointer& part) { return PartStamp(*part).index; });
  return PartStamp(*stored.front()).count == std::ssize(stored) &&
         stored.front()->path.starts_with(own_path(file, ""));
}

std::string TableFiles::own_path(const HiveFile& file, std::string_view rest) const {
  return format("{}/data/{}-{}-{}", metadata_.string("location"), file.stamp, generation_, rest);
}

ColumnMatcher& TableFiles::matcher() {
  return matcher_ ? *matcher_
                  : matcher_.emplace(migrator_.job, hive_, migrator_.source->storage(), metadata_);
}

bool TableFiles::keeps_files_with_names() const {
  return std::ranges::any_of(units_, [&](const Unit& unit) {
    return !unit.stored.empty() && assess_format(hive_.folders[unit.file->folder]) != FileFormat::kOther;
  });
}

std::set<Partition> TableFiles::partitions_that_lose_files() const {
  return {std::from_range, strays_ | std::views::transform(&DataFile::partition)};
}

void TableFiles::assess(bool are_new, TableReport& report) {
  std::vector<const HiveFile*> unread;
  for (Unit& unit : units_) {
    if (!are_new && !unit.stored.empty()) continue;
    new_.emplace_back(&unit, FilePlan{});
    unread.push_back(unit.file);
  }
  for (const HiveFile& file : hive_.files) {
    if (file.writes.is_delete) unread.push_back(&file);
  }
  refuse_links_out_of_source(migrator_.job, hive_, unread);
  ColumnMatcher& columns = matcher();
  migrator_.resources.pool().for_each(new_.size(), [&](std::size_t index) {
    auto& [unit, plan] = new_[index];
    plan = columns.plan(*unit->file);
    plan.adopted = placed(std::move(plan.adopted), *unit->file);
  });
  std::erase_if(new_, [](const auto& pair) {
    return !pair.first->stored.empty() && PartStamp(*pair.first->stored.front()).recipe == pair.second.recipe;
  });
  for (Unit* unit : new_ | std::views::keys) strays_.append_range(std::exchange(unit->stored, {}));
  columns.write_name_mapping(metadata_);
  report.warnings.append_range(columns.warnings());
  describe(report);
}

DataFile TableFiles::placed(DataFile file, const HiveFile& original) const {
  file.spec_id = spec_id_;
  file.partition = partition_of(hive_, original.folder, fields_);
  return file;
}

void TableFiles::describe(TableReport& report) const {
  Amount kept;
  Amount deleting;
  std::map<std::string, Amount> by_flaw;
  for (const Unit& unit : units_) {
    if (!unit.stored.empty()) kept.add(*unit.file);
  }
  for (const auto& [unit, plan] : new_)
    by_flaw[by_flaw.size() < kMaxReasons || by_flaw.contains(plan.flaw) || plan.flaw.empty()
                ? plan.flaw
                : "other reasons"]
        .add(*unit->file);
  for (const HiveFile& file : hive_.files) {
    if (file.writes.is_delete) deleting.add(file);
  }
  if (kept.files > 0) report.assessment.push_back(format("keeps what it has of {}", kept.text()));
  for (const auto& [flaw, amount] : by_flaw)
    report.assessment.push_back(flaw.empty() ? "adopts " + amount.text()
                                             : format("rewrites {}: {}", amount.text(), flaw));
  if (deleting.files > 0) report.assessment.push_back(format("applies the deletes of {}", deleting.text()));
}

void TableFiles::count_new(TableReport& report) const {
  report.files_copied = new_.size();
  for (const Unit* unit : new_ | std::views::keys) report.bytes_copied += unit->file->size;
}

void TableFiles::make_data_files(Storage& storage, WriteMarker& marker, TableReport& report) {
  Observer& observer = migrator_.observer;
  const auto is_written = [&](const FilePlan& plan) {
    return !plan.flaw.empty() || migrator_.job.data == DataChoice::kCopy;
  };
  Amount planned;
  for (const auto& [unit, plan] : new_) {
    if (is_written(plan)) planned.add(*unit->file);
  }
  observer.planned(report.table, planned.files, planned.bytes);
  Copier copier(migrator_.source->storage(), storage, {metadata_.string("location")}, migrator_.resources,
                [&](std::uint64_t bytes) { observer.advanced(report.table, 0, bytes); });
  const ColumnMatcher& columns = matcher();
  FileWork work(migrator_.source->storage(), storage, migrator_.resources, {metadata_.string("location")});
  std::mutex counting;
  const auto count = [&](const Unit& unit, bool is_new, Timing timing) {
    observer.advanced(report.table, 1, 0);
    for (const FilePointer& stored : unit.stored | std::views::take(is_new ? unit.stored.size() : 0)) {
      observer.transferred(
          report.table, {unit.file->path, stored->path, stored->size, timing.start_ms, timing.duration_ms});
      const std::scoped_lock lock(counting);
      ++report.files_copied;
      report.bytes_copied += stored->size;
    }
  };
  migrator_.resources.pool().for_each(new_.size(), [&](std::size_t index) {
    Unit& unit = *new_[index].first;
    FilePlan& plan = new_[index].second;
    const HiveFile& file = *unit.file;
    if (plan.flaw.empty()) {
      plan.adopted.path = path_in_table(migrator_.job, metadata_, generation_, file);
      marker.wait_until_free(plan.adopted.path);
      unit.stored = {std::make_shared<const DataFile>(std::move(plan.adopted))};
      if (!is_written(plan)) return;
      return work.copy(copier, {file.path, unit.stored.front()->path, file.size},
                       [&](const CopyResult& result, Timing timing) { count(unit, result.copied, timing); });
    }
    const rewrite::Parts parts{storage, own_path(file, plan.recipe),
                               [&](const std::string& path) { marker.wait_until_free(path); }};
    rewrite::rewrite_file(work, columns.input_of(file), parts, [&](rewrite::Rewritten made, Timing timing) {
      for (DataFile& part : made.files) {
        part.stamp = format("{}+{}+{}+{}", file.stamp, plan.recipe, unit.stored.size(), made.files.size());
        unit.stored.push_back(std::make_shared<const DataFile>(placed(std::move(part), file)));
      }
      observer.advanced(report.table, 0, file.size);
      count(unit, made.is_new, timing);
    });
  });
  work.finish();
  copier.flush();
}

void TableFiles::make_deletes(Storage& storage, WriteMarker& marker, SnapshotEdit& edit) {
  std::map<std::string, FilePointer> unmatched;
  for (const FilePointer& file : deletes_) {
    if (!unmatched.emplace(file->stamp, file).second) edit.removed.insert(file);
  }
  std::map<std::size_t, std::vector<DeleteTask>> by_partition;
  for (const DeleteTask& task : delete_tasks()) {
    if (unmatched.erase(task.stamp) == 0) by_partition[task.file->folder].push_back(task);
  }
  edit.removed.insert_range(unmatched | std::views::values);
  for (const std::vector<DeleteTask>& tasks : by_partition | std::views::values) {
    const std::vector<DeletedRows> deleted = find_deleted_rows(tasks, migrator_.source->storage());
    for (const auto [task, rows] : std::views::zip(tasks, deleted)) {
      if (rows.empty()) continue;
      const std::string path =
          own_path(*task.file, task.stamp.substr(task.stamp.find('+') + 1) + "-deletes.parquet");
      marker.wait_until_free(path);
      DataFile file = write_position_deletes(storage, path, placed({}, *task.file), rows);
      file.stamp = task.stamp;
      edit.added.push_back(std::make_shared<const DataFile>(std::move(file)));
    }
  }
}

SnapshotEdit TableFiles::write(Storage& storage, WriteMarker& marker, TableReport& report) {
  make_data_files(storage, marker, report);
  SnapshotEdit edit{.removed = {std::from_range, strays_}};
  for (const Unit* unit : new_ | std::views::keys) edit.added.append_range(unit->stored);
  make_deletes(storage, marker, edit);
  return edit;
}

}  // namespace serac
