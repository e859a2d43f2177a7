#include "table/clean_up.h"

#include <algorithm>
#include <array>
#include <mutex>
#include <set>
#include <unordered_set>

#include "base/error.h"
#include "base/hash.h"
#include "catalog/hadoop/table_folder.h"
#include "iceberg/manifest.h"
#include "iceberg/metadata_edits.h"
#include "storage/local/link_fence.h"
#include "storage/path.h"

namespace serac {
namespace {

// Fewer files than this are no mass deletion, whatever their share.
constexpr std::uint64_t kFewFiles = 100;

std::string notes_folder(const Json& metadata) {
  return join_path(metadata.string("location"), "metadata/serac-clean-up");
}

// In the order of deletion, so that what is left after a crash still leads to all the rest.
enum class Level : std::uint8_t { kFile, kManifest, kList };

// Visits each file that tables reach, once across all of them.
class Walk {
 public:
  using Visit = std::function<void(Level, const std::string& path, std::uint64_t size)>;

  Walk(const Storage& storage, ThreadPool& pool) : storage_(storage), pool_(pool) {}

  // What cannot be read of a table that must stay whole ends the clean-up.
  void through(const TableMetadata& table, bool must_be_whole, const Visit& visit) {
    const auto is_new = [&](Level level, std::string_view path, std::uint64_t size) {
      const std::scoped_lock lock(mutex_);
      const bool first = seen_.insert(hash128(canonical_path(path))).second;
      if (first) visit(level, std::string(path), size);
      return first;
    };
    const auto reading = [&](const std::function<void()>& read) {
      try {
        read();
      } catch (const Error& error) {
        if (must_be_whole || error.fault() != Fault::kNotFound) throw;
      }
    };
    for (const StatisticsFile& file : table.statistics) is_new(Level::kFile, file.path, file.size);
    pool_.for_each(table.snapshots.size(), [&](std::size_t index) {
      const Snapshot& snapshot = table.snapshots[index];
      if (!snapshot.manifest_list.empty() && !is_new(Level::kList, snapshot.manifest_list, 0)) return;
      std::vector<ManifestFile> manifests;
      reading([&] { manifests = read_manifests_of(snapshot, storage_); });
      if (must_be_whole) check_list_is_whole(snapshot, manifests);
      std::erase_if(manifests, [&](const ManifestFile& manifest) {
        return !is_new(Level::kManifest, manifest.path, 0);
      });
      pool_.for_each(manifests.size(), [&](std::size_t at) {
        reading([&] {
          const std::string bytes = storage_.read(manifests[at].path);
          if (manifests[at].length.value_or(0) > bytes.size())
            fail(Fault::kDamaged, "{} is cut short", manifests[at].path);
          for_each_entry(bytes, [&](const ManifestEntry& entry) {
            if (entry.is_live()) is_new(Level::kFile, entry.path, entry.size);
          });
        });
      });
    });
  }

 private:
  const Storage& storage_;
  ThreadPool& pool_;
  std::mutex mutex_;
  std::unordered_set<Hash128, Hash128::Hasher> seen_;
};

// Otherwise other tables may share them.
bool owns_its_files(const Json& metadata) {
  return to_lower(metadata["properties"]["gc.enabled"].text()) != "false";
}

// Those that serac's commits have pushed out of the metadata log.
Strings old_metadata_files(const Storage& storage, const CatalogEntry& table, std::int64_t cutoff_ms) {
  const std::vector<Json>& log = table.metadata["metadata-log"].items();
  if (std::ssize(log) < metadata_log_capacity(table.metadata)) return {};
  std::set<std::string> logged{std::string(file_name(table.metadata_location))};
  for (const Json& entry : log) logged.emplace(file_name(entry["metadata-file"].text()));
  const std::string folder(parent_folder(table.metadata_location));
  Strings old;
  for (const std::string& name : list_metadata_files(storage, folder)) {
    if (logged.contains(name)) continue;
    const Json metadata = read_entry(storage, join_path(folder, name)).metadata;
    if (last_change_ms(metadata) > std::min(cutoff_ms, log.front().integer("timestamp-ms"))) break;
    const Json& owner = metadata["properties"]["serac.owner"];
    if (uuid_of(metadata) == uuid_of(table.metadata) && !owner.is_null())
      old.push_back(join_path(folder, name));
  }
  return old;
}

}  // namespace

void note_unreachable(Storage& storage, const Json& before, const Json& after) {
  Json note = Json::object();
  for (const char* key : {"format-version", "table-uuid", "location", "last-updated-ms"})
    note.set(key, before[key]);
  const auto paths_in = [](const Json& item) {
    return cat("{} {} {}", item["manifest-list"].text(), item["manifests"].text(),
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
  if (note.has("snapshots"))
    storage.create(cat("{}/{}-{}.json", notes_folder(after), now_ms(), random_uuid()), note.dump());
}

CleanUpResult clean_up(Storage& storage, const CatalogEntry& table, const Retention& retention,
                       ThreadPool& pool) {
  const std::int64_t cutoff_ms = now_ms() - retention.grace_ms;
  const std::string location = canonical_path(table.metadata.string("location"));
  const LinkFence fence(Strings{location});
  const auto remove_all = [&](const Strings& paths) {
    pool.for_each(paths.size(), [&](std::size_t index) {
      if (!fence.leads_out(paths[index])) storage.at(paths[index]).remove(paths[index]);
    });
  };
  if (path_below(location, canonical_path(table.metadata_location)))
    remove_all(old_metadata_files(storage, table, cutoff_ms));

  Strings due;
  Strings waiting;
  for (const FolderEntry& entry : storage.list(notes_folder(table.metadata))) {
    const std::optional<std::int64_t> time_ms = parse_integer(split(entry.name, '-').front());
    if (time_ms)
      (*time_ms <= cutoff_ms ? due : waiting).push_back(join_path(notes_folder(table.metadata), entry.name));
  }
  if (due.empty()) return {};

  Walk walk(storage, pool);
  const auto through_notes = [&](const Strings& notes, const Walk::Visit& visit) {
    for (const std::string& path : notes) {
      const TableMetadata noted(read_entry(storage, path).metadata);
      if (noted.uuid == uuid_of(table.metadata)) walk.through(noted, false, visit);
    }
  };
  std::uint64_t kept_bytes = 0;
  const auto keep = [&](Level, const std::string&, std::uint64_t size) { kept_bytes += size; };
  walk.through(TableMetadata(table.metadata), true, keep);
  through_notes(waiting, keep);

  const bool owns_data = owns_its_files(table.metadata);
  CleanUpResult result;
  std::array<Strings, 3> doomed;
  through_notes(due, [&](Level level, const std::string& path, std::uint64_t size) {
    if (!path_below(location, canonical_path(path)) || has_parent_segment(path) ||
        (level == Level::kFile && !owns_data))
      return;
    doomed.at(std::to_underlying(level)).push_back(path);
    result.files += level == Level::kFile ? 1 : 0;
    result.bytes += size;
  });
  result.held =
      result.files >= kFewFiles &&
      result.bytes * 100 > (result.bytes + kept_bytes) * static_cast<std::uint64_t>(retention.most_percent);
  if (result.held) return result;
  for (const Strings& paths : doomed) remove_all(paths);
  remove_all(due);
  return result;
}

bool has_clean_up_notes(const Storage& storage, const Json& metadata) {
  return !storage.list(notes_folder(metadata)).empty();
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
    const std::string& path = paths[index];
    if (fence.leads_out(path)) return;
    const auto holds_it = [&](const std::string& root) {
      return path_below(root, canonical_path(path)).has_value();
    };
    if (!has_parent_segment(path) && std::ranges::any_of(roots, holds_it)) storage.at(path).remove(path);
  });
}

bool is_mass_drop(std::size_t dropped, std::size_t left) {
  constexpr std::size_t kFewTables = 3;
  return left == 0 || (dropped >= kFewTables && dropped > left);
}

void hold_drop(TableReport& report) {
  report.status = TableStatus::kSkipped;
  report.deletion_held = true;
  report.error =
      "the source has lost most of its tables at once, so dropping this one waits for --confirm-deletions";
}

void clean_up(Storage& storage, const CatalogEntry& table, Retention retention, bool confirmed,
              ThreadPool& pool, TableReport& report) {
  if (confirmed) retention.most_percent = 100;
  const CleanUpResult result = clean_up(storage, table, retention, pool);
  report.deletion_held = result.held;
  if (!result.held) return;
  report.warnings.push_back(
      cat("clean-up would delete {} of {}, most of the table; it waits for --confirm-deletions",
          count_of(result.files, "file"), format_bytes(result.bytes)));
}

}  // namespace serac
