#include "recover/salvage.h"

#include <algorithm>
#include <ranges>

#include "iceberg/metadata_edits.h"
#include "iceberg/write/without_files.h"
#include "table/snapshot_spans.h"

namespace serac {
namespace {

std::vector<BadFile> problems_of_current(const TableMetadata& table, const Inspection& found) {
  std::vector<BadFile> problems = found.problems;
  std::erase_if(problems, [&](const BadFile& file) {
    return !file.snapshots.contains(table.current_snapshot_id.value_or(-1));
  });
  return problems;
}

std::set<std::int64_t> damaged_snapshots(const Inspection& found) {
  std::set<std::int64_t> ids;
  for (const BadFile& file : found.problems) ids.insert_range(file.snapshots);
  return ids;
}

bool deletes_rows(const BadFile& file) {
  return file.kind == FileKind::kDeleteManifest || file.kind == FileKind::kPositionDeletes ||
         file.kind == FileKind::kEqualityDeletes;
}

std::string rows_in(const std::vector<BadFile>& files) {
  std::int64_t rows = 0;
  for (const BadFile& file : files) {
    if (!file.rows) return "an unknown number of rows";
    rows += *file.rows;
  }
  return count_of(static_cast<std::uint64_t>(rows), "row");
}

Strings losses_of_dropping(const std::vector<BadFile>& problems) {
  if (std::ranges::contains(problems, FileKind::kManifestList, &BadFile::kind))
    fail(Fault::kRefused,
         "the current snapshot's manifest list is lost, so its files are not known; --salvage rollback may "
         "help");
  std::vector<BadFile> data;
  std::vector<BadFile> deletes;
  for (const BadFile& file : problems) (deletes_rows(file) ? deletes : data).push_back(file);
  Strings losses;
  if (!data.empty())
    losses.push_back(format("the table loses {} with {}, deleted ones included",
                            count_of(data.size(), "file"), rows_in(data)));
  if (!deletes.empty()) {
    const bool by_key = std::ranges::any_of(
        deletes, [](const BadFile& file) { return file.kind != FileKind::kPositionDeletes; });
    losses.push_back(format("deleted rows come back: the table loses {} of deletes, which had deleted {}",
                            count_of(deletes.size(), "file"),
                            by_key ? "an unknown number of rows" : "at least " + rows_in(deletes)));
  }
  return losses;
}

Strings losses_of_rollback(const Json& metadata, const TableMetadata& table, const Inspection& found) {
  if (!found.last_intact_snapshot)
    fail(Fault::kRefused,
         "no snapshot is intact, so there is none to roll back to; --salvage drop-files may help");
  const Snapshot& intact = *table.find_snapshot(*found.last_intact_snapshot);
  std::set<std::int64_t> undone;
  const Snapshot* snapshot = table.current_snapshot();
  for (; snapshot != nullptr && snapshot != &intact && undone.insert(snapshot->id).second;)
    snapshot = table.find_snapshot(snapshot->parent_id.value_or(-1));
  // What an expired snapshot did is not known.
  const bool may_revive =
      snapshot != &intact || std::ranges::any_of(metadata["snapshots"].items(), [&](const Json& one) {
        const std::string operation = one["summary"]["operation"].text();
        return undone.contains(one.integer("snapshot-id")) && operation != "append" && operation != "replace";
      });
  Json then = metadata;
  then.set("current-snapshot-id", intact.id);
  const std::optional<std::int64_t> before = current_rows(metadata);
  const std::optional<std::int64_t> after = current_rows(then);
  Strings losses{format("the table goes back to snapshot {} of {}, and loses all that was written since{}",
                        intact.id, format_time(intact.timestamp_ms),
                        before && after ? format(": it has {} then, and {} now",
                                                 count_of(static_cast<std::uint64_t>(*after), "row"), *before)
                                        : "")};
  if (may_revive) losses.emplace_back("deleted rows come back: all that were deleted or updated since then");
  return losses;
}

}  // namespace

const Strings& salvage_names() {
  static const Strings names{"rollback", "drop-files"};
  return names;
}

Strings losses_of_salvage(const Json& metadata, const Inspection& found, Salvage way) {
  const TableMetadata table(metadata);
  const std::vector<BadFile> current = problems_of_current(table, found);
  Strings losses = current.empty()             ? Strings{}
                   : way == Salvage::kRollback ? losses_of_rollback(metadata, table, found)
                                               : losses_of_dropping(current);
  const std::set<std::int64_t> damaged = damaged_snapshots(found);
  if (!damaged.empty())
    losses.push_back(format("it expires {} that cannot be read, and deletes no file",
                            count_of(damaged.size(), "snapshot")));
  for (const auto& [name, id] : table.refs) {
    if (name != "main" && damaged.contains(id))
      losses.push_back(
          format("the {} {} goes with its snapshot", metadata["refs"][name]["type"].text(), name));
  }
  if (const auto count = static_cast<std::uint64_t>(
          std::ranges::count(found.problems, FileKind::kStatistics, &BadFile::kind));
      count > 0)
    losses.push_back(format("it loses {}", count_of(count, "statistics file")));
  return losses;
}

Json salvage_table(Json metadata, const Inspection& found, Salvage way, Storage& storage) {
  const TableMetadata table(metadata);
  const std::vector<BadFile> current = problems_of_current(table, found);
  const std::int64_t time_ms = std::max(now_ms(), table.last_updated_ms + 1);
  metadata.set("last-updated-ms", time_ms);
  if (!current.empty() && way == Salvage::kDropFiles) {
    add_snapshot_without(metadata, {std::from_range, current | std::views::transform(&BadFile::path)},
                         {{"serac.salvage", join(losses_of_dropping(current), "; ")}}, storage);
  } else if (!current.empty() && found.last_intact_snapshot) {
    set_current_snapshot(metadata, *found.last_intact_snapshot, time_ms);
  }
  const Json newest_logged =
      metadata["snapshot-log"].items().empty() ? Json() : metadata["snapshot-log"].items().back();
  remove_snapshots(metadata, damaged_snapshots(found));
  // Readers want the log to end with the current snapshot.
  if (!newest_logged.is_null() && metadata["snapshot-log"].items().empty())
    metadata.edit("snapshot-log").push_back(newest_logged);
  for (const std::string_view list : kStatisticsLists) {
    if (!metadata.has(list)) continue;
    std::erase_if(metadata.edit(list).items(), [&](const Json& file) {
      return std::ranges::contains(found.problems, file.string("statistics-path"), &BadFile::path);
    });
  }
  return metadata;
}

}  // namespace serac
