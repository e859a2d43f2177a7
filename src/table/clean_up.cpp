#include "table/clean_up.h"

#include <algorithm>
#include <array>
#include <ranges>
#include <set>

#include "base/error.h"
#include "base/hash.h"
#include "catalog/hadoop/table_folder.h"
#include "iceberg/manifest.h"
#include "iceberg/metadata_edits.h"
#include "storage/local/link_fence.h"
#include "storage/path.h"
#include "table/checksums.h"
#include "table/clean_up_fence.h"
#include "table/reachable.h"

namespace serac {
namespace {

// Fewer files than this are no mass deletion, whatever their share.
constexpr std::uint64_t kFewFiles = 100;

// A replica's history has all that its old metadata files had.
bool has_history(const Json& metadata) { return metadata["properties"].has("serac.history"); }

// Those that serac's commits have pushed out of the metadata log.
Strings old_metadata_files(const Storage& storage, const CatalogEntry& table, std::int64_t cutoff_ms) {
  const std::vector<Json>& log = table.metadata["metadata-log"].items();
  if (std::ssize(log) < metadata_log_capacity(table.metadata)) return {};
  std::set<std::string> logged{std::string(file_name(table.metadata_location))};
  for (const Json& entry : log) logged.emplace(file_name(entry["metadata-file"].text()));
  const std::string folder(parent_folder(table.metadata_location));
  Strings old;
  for (const std::string& name : list_metadata_files(storage, folder)) {
    // A later one may be another process's commit, which the catalog is about to take.
    if (name == file_name(table.metadata_location)) break;
    if (logged.contains(name)) continue;
    const Json metadata = read_entry(storage, join_path(folder, name)).metadata;
    if (last_change_ms(metadata) > std::min(cutoff_ms, log.front().integer("timestamp-ms"))) break;
    const Json& owner = metadata["properties"]["serac.owner"];
    if (uuid_of(metadata) == uuid_of(table.metadata) && !owner.is_null())
      old.push_back(join_path(folder, name));
  }
  return old;
}

std::string cleaned_up_path(const std::string& table_location) {
  return join_path(table_location, "metadata/serac-history/cleaned-up");
}

struct Notes {
  Strings due;
  Strings waiting;
  std::int64_t last_due_ms = 0;
};

Notes list_notes(const Storage& storage, const Json& metadata, std::int64_t cutoff_ms) {
  const std::string folder = notes_folder(metadata.string("location"));
  Notes notes;
  for (const FolderEntry& entry : storage.list(folder)) {
    const std::optional<std::int64_t> time_ms = parse_integer(split(entry.name, '-').front());
    if (time_ms && *time_ms <= cutoff_ms) notes.last_due_ms = std::max(notes.last_due_ms, *time_ms);
    if (time_ms) (*time_ms <= cutoff_ms ? notes.due : notes.waiting).push_back(join_path(folder, entry.name));
  }
  return notes;
}

void walk_notes(Walk& walk, const Storage& storage, const Json& metadata, const Strings& notes,
                const Walk::Visit& visit) {
  for (const std::string& path : notes) {
    const TableMetadata noted(read_entry(storage, path).metadata);
    if (noted.uuid == uuid_of(metadata)) walk.through(noted, false, visit);
  }
}

}  // namespace

std::int64_t read_cleaned_up_ms(const Storage& storage, const std::string& table_location) {
  const std::string path = cleaned_up_path(table_location);
  return storage.stat(path) ? parse_integer(storage.read(path)).value_or(0) : 0;
}

bool owns_its_files(const Json& metadata) {
  return to_lower(metadata["properties"]["gc.enabled"].text()) != "false";
}

void visit_files_awaiting_clean_up(const Storage& storage, const Json& metadata, ThreadPool& pool,
                                   const Walk::Visit& visit) {
  const Strings notes = list_notes(storage, metadata, 0).waiting;
  if (notes.empty()) return;
  Walk walk(storage, pool);
  walk.through(TableMetadata(metadata), false, [](Level, const std::string&, std::uint64_t) {});
  walk_notes(walk, storage, metadata, notes, visit);
}

bool note_unreachable(Storage& storage, const Json& before, const Json& after) {
  Json note = Json::object();
  for (const char* key : {"format-version", "table-uuid", "location", "last-updated-ms"})
    note.set(key, before[key]);
  const auto paths_in = [](const Json& item) {
    return format("{} {} {}", item["manifest-list"].text(), item["manifests"].text(),
                  item["statistics-path"].text());
  };
  std::set<std::string> kept;
  for (const std::string_view list :
       {std::string_view("snapshots"), kStatisticsLists[0], kStatisticsLists[1]}) {
    for (const Json& item : after[list].items()) kept.insert(paths_in(item));
  }
  std::set<std::int64_t> concerned;
  for (const std::string_view list : kStatisticsLists) {
    for (const Json& file : before[list].items()) {
      if (kept.contains(paths_in(file))) continue;
      note.edit(list).push_back(file);
      concerned.insert(file.integer("snapshot-id"));
    }
  }
  for (const Json& snapshot : before["snapshots"].items()) {
    if (!kept.contains(paths_in(snapshot)) || concerned.contains(snapshot.integer("snapshot-id")))
      note.edit("snapshots").push_back(snapshot);
  }
  if (!note.has("snapshots")) return false;
  storage.create(format("{}/{}-{}.json", notes_folder(after.string("location")), now_ms(), random_uuid()),
                 note.dump());
  return true;
}

CleanUpResult clean_up(Catalog& catalog, const TableId& id, const CatalogEntry& table,
                       const Retention& retention, ThreadPool& pool) {
  Storage storage = catalog.storage().with(table.vended);
  const std::int64_t cutoff_ms = now_ms() - retention.grace_ms;
  const std::string location = canonical_path(table.metadata.string("location"));
  const LinkFence fence(Strings{location});
  const auto remove_all = [&](std::span<const std::string> paths) {
    pool.for_each(paths.size(), [&](std::size_t index) {
      if (!fence.leads_out(paths[index])) storage.at(paths[index]).remove(paths[index]);
    });
  };
  if (path_below(location, canonical_path(table.metadata_location)))
    remove_all(old_metadata_files(storage, table, has_history(table.metadata) ? now_ms() : cutoff_ms));

  const auto [due, waiting, last_due_ms] = list_notes(storage, table.metadata, cutoff_ms);
  if (due.empty()) return {};

  Walk walk(storage, pool);
  std::uint64_t kept_bytes = 0;
  const auto keep = [&](Level, const std::string&, std::uint64_t size) { kept_bytes += size; };
  walk.through(TableMetadata(table.metadata), true, keep);
  walk_notes(walk, storage, table.metadata, waiting, keep);

  const bool owns_data = owns_its_files(table.metadata);
  CleanUpResult result;
  std::array<Strings, 3> doomed;
  walk_notes(walk, storage, table.metadata, due,
             [&](Level level, const std::string& path, std::uint64_t size) {
               if (!fence.holds(path) || (level == Level::kFile && !owns_data)) return;
               doomed.at(std::to_underlying(level)).push_back(path);
               result.files += level == Level::kFile ? 1 : 0;
               result.bytes += size;
             });
  result.held =
      result.files >= kFewFiles &&
      result.bytes * 100 > (result.bytes + kept_bytes) * static_cast<std::uint64_t>(retention.max_percent);
  if (result.held) return result;
  if (!std::ranges::all_of(doomed, &Strings::empty) && has_history(table.metadata) &&
      !fence.leads_out(cleaned_up_path(location)))
    storage.replace(cleaned_up_path(location),
                    std::to_string(std::max(last_due_ms, read_cleaned_up_ms(storage, location))));
  const auto is_unchanged = [&] { return catalog.metadata_location(id) == table.metadata_location; };
  for (const Strings& paths : doomed) {
    if (!remove_unless_written(storage, table.metadata.string("location"), paths, due, retention.grace_ms,
                               is_unchanged, remove_all))
      return {};
  }
  // A note is written before its commit, and must outlast a clean-up of the state before that.
  if (!is_unchanged()) return result;
  remove_all(due);
  // Every doomed file has its checksum from before the cutoff. Later ones may be those of a copy under way.
  if (!doomed.back().empty() && has_history(table.metadata))
    compact_checksums(storage, location, cutoff_ms, doomed | std::views::join | std::ranges::to<Strings>(),
                      pool);
  return result;
}

void remove_orphans(Catalog& catalog, const TableId& id, const CatalogEntry& table, std::int64_t until_ms,
                    ThreadPool& pool) {
  if (!owns_its_files(table.metadata)) return;
  Storage storage = catalog.storage().with(table.vended);
  const std::string& location = table.metadata.string("location");
  // Each file is looked at once, so an idle table costs two listings.
  const std::string mark = join_path(location, "metadata/serac-orphans-checked");
  const std::int64_t from_ms = storage.stat(mark) ? parse_integer(storage.read(mark)).value_or(0) : 0;
  const LinkFence fence(Strings{canonical_path(location)});
  std::map<std::string, std::string, std::less<>> orphans;  // By name.
  for (const char* name : {"data", "metadata"}) {
    const std::string folder = join_path(location, name);
    if (fence.leads_out(folder)) return;
    for (const FolderEntry& entry : storage.list(folder)) {
      const std::int64_t time_ms = time_in_name(entry.name).value_or(until_ms);
      if (!entry.is_folder && time_ms >= from_ms && time_ms < until_ms)
        orphans[entry.name] = join_path(folder, entry.name);
    }
  }
  if (orphans.empty()) return;

  Walk walk(storage, pool);
  const auto keep = [&](Level, const std::string& path, std::uint64_t) {
    orphans.erase(std::string(file_name(path)));
  };
  walk.through(TableMetadata(table.metadata), true, keep);
  walk_notes(walk, storage, table.metadata, list_notes(storage, table.metadata, 0).waiting, keep);
  const auto is_unchanged = [&] { return catalog.metadata_location(id) == table.metadata_location; };
  const auto remove_all = [&](std::span<const std::string> paths) {
    pool.for_each(paths.size(), [&](std::size_t index) { storage.at(paths[index]).remove(paths[index]); });
  };
  if (remove_unless_written(storage, location, {std::from_range, orphans | std::views::values}, {},
                            now_ms() - until_ms, is_unchanged, remove_all))
    storage.replace(mark, std::to_string(until_ms));
}

bool has_clean_up_notes(const Storage& storage, const Json& metadata) {
  return !storage.list(notes_folder(metadata.string("location"))).empty();
}

void purge_table(Storage& storage, const CatalogEntry& table, const Strings& roots, ThreadPool& pool) {
  if (!owns_its_files(table.metadata)) return;
  Strings paths{table.metadata_location};
  for (const Json& entry : table.metadata["metadata-log"].items())
    paths.push_back(entry["metadata-file"].text());
  Walk(storage, pool)
      .through(TableMetadata(table.metadata), false,
               [&](Level, const std::string& path, std::uint64_t) { paths.push_back(path); });
  const LinkFence fence(roots);
  pool.for_each(paths.size(), [&](std::size_t index) {
    if (fence.holds(paths[index])) storage.at(paths[index]).remove(paths[index]);
  });
}

void clean_up(Catalog& catalog, const TableId& id, const CatalogEntry& table, Retention retention,
              bool confirmed, ThreadPool& pool, TableReport& report) {
  if (confirmed) retention.max_percent = 100;
  const CleanUpResult result = clean_up(catalog, id, table, retention, pool);
  report.deletion_held |= result.held;
  if (!result.held) return;
  report.warnings.push_back(
      format("clean-up would delete {} of {}, most of the table; it waits for --confirm-deletions",
             count_of(result.files, "file"), format_bytes(result.bytes)));
}

}  // namespace serac
