#include "migrate/hive_state.h"

#include <algorithm>
#include <ranges>

#include "base/hash.h"
#include "migrate/assessment.h"
#include "migrate/write_folders.h"
#include "storage/path.h"

namespace serac {
namespace {

constexpr int kDeepestFolder = 16;

bool is_hidden(std::string_view name) {
  return name.starts_with('_') || name.starts_with('.') || name.ends_with("_$folder$") ||
         name.ends_with("._COPYING_");
}

class FolderListing {
 public:
  FolderListing(const HiveState& state, const Storage& storage, std::size_t index)
      : state_(state), storage_(storage), index_(index), folder_(state.folders[index]) {}

  std::vector<HiveFile> list() {
    if (folder_.location.empty()) fail(Fault::kRefused, "the metastore has no location for it");
    std::vector<FolderEntry> entries = storage_.list(folder_.location);
    // A table's location may be one file.
    if (entries.empty()) add_file(folder_.location, {});
    if (state_.committed) keep_committed(entries, *state_.committed);
    add_all(folder_.location, entries, 0);
    confirm_replacements_are_pending();
    std::ranges::sort(files_, {}, &HiveFile::path);
    return std::move(files_);
  }

 private:
  void keep_committed(std::vector<FolderEntry>& entries, const CommittedWrites& committed) {
    Strings names;
    for (const FolderEntry& entry : entries) {
      if (entry.is_folder && is_write_folder(entry.name)) names.push_back(entry.name);
    }
    const auto is_compacted = [&](const std::string& base) {
      const std::string note = cat("{}/_metadata_acid", join_path(folder_.location, base));
      return storage_.stat(note) && storage_.read(note).contains("compacted");
    };
    const WriteFolders chosen =
        while_reading(folder_.location, [&] { return choose_write_folders(names, committed, is_compacted); });
    for (const std::string& name : names) {
      if (is_pending_replacement(name, committed)) pending_.push_back(name);
    }
    std::erase_if(entries, [&](const FolderEntry& entry) {
      return entry.is_folder && is_write_folder(entry.name) ? !std::ranges::contains(chosen.names, entry.name)
                                                            : chosen.has_base;
    });
  }

  // Once one has committed, Hive's cleaner may have taken the folders that were chosen in its place.
  void confirm_replacements_are_pending() const {
    if (pending_.empty()) return;
    const CommittedWrites now = state_.metastore.committed_writes(state_.table.id);
    for (const std::string& name : pending_) {
      if (!is_pending_replacement(name, now))
        fail(Fault::kNotFound, "Hive finished {} while {} was read", name, folder_.location);
    }
  }

  void add_all(const std::string& folder, const std::vector<FolderEntry>& entries, int depth) {
    if (depth > kDeepestFolder) fail(Fault::kRefused, "{} lies too deep in its table", folder);
    for (const FolderEntry& entry : entries) {
      if (is_hidden(entry.name)) continue;
      const std::string path = join_path(folder, entry.name);
      entry.is_folder ? add_all(path, storage_.list(path), depth + 1) : add_file(path, entry.info);
    }
  }

  // For a bucket without rows, Hive may leave an ORC file's opening magic and nothing more.
  bool is_empty(const std::string& path, std::uint64_t size) const {
    constexpr std::string_view kOrcMagic = "ORC";
    return size == 0 || (size == kOrcMagic.size() && storage_.read(path) == kOrcMagic);
  }

  void add_file(const std::string& path, FileInfo info) {
    if (info.version.empty()) info = storage_.stat(path).value_or(FileInfo{});
    if (is_empty(path, info.size)) return;
    const std::string facts =
        cat("{}\n{}\n{} {}", Json(folder_.values).dump(),
            path.substr(folder_.location.find_last_not_of('/') + 1), info.size, info.version);
    files_.push_back({index_, path, info.size, fingerprint(facts, 20)});
  }

  const HiveState& state_;
  const Storage& storage_;
  const std::size_t index_;
  const HiveFolder& folder_;
  Strings pending_;
  std::vector<HiveFile> files_;
};

}  // namespace

HiveState::HiveState(const HiveTables& hive, const Storage& storage, const TableId& id, ThreadPool& pool)
    : metastore(hive) {
  std::optional<HiveTable> found = hive.table(id);
  if (!found) fail(Fault::kNotFound, "there is no table {} in Hive", id.to_string());
  table = std::move(*found);
  assess_table(table);
  schema = iceberg_schema(table);
  if (is_transactional(table)) committed = hive.committed_writes(id);
  folders = hive.folders(table);
  for (const HiveFolder& folder : folders) assess_format(folder);
  files = list_files(storage, pool);
  // A table that was dropped or renamed meanwhile would pass for an empty one.
  const std::optional<HiveTable> now = hive.table(id);
  if (!now || now->birth != table.birth || now->folder.location != table.folder.location)
    fail(Fault::kNotFound, "{} changed in Hive while it was read", id.to_string());
}

std::vector<HiveFile> HiveState::list_files(const Storage& storage, ThreadPool& pool) const {
  std::vector<std::vector<HiveFile>> listed(folders.size());
  pool.for_each(folders.size(),
                [&](std::size_t index) { listed[index] = FolderListing(*this, storage, index).list(); });
  std::vector<HiveFile> all;
  for (std::vector<HiveFile>& some : listed) all.append_range(some | std::views::as_rvalue);
  return all;
}

std::string HiveState::files_fingerprint() const {
  std::string stamps;
  for (const HiveFile& file : files) stamps += file.stamp;
  return serac::fingerprint(stamps);
}

std::string HiveState::fingerprint(bool with_paths, bool with_properties) const {
  std::string facts =
      cat("{} {} {} {} {} {}", table.birth, schema.dump(), table.partition_keys.size(),
          Json(carried_properties(table, with_properties)).dump(), files_fingerprint(), with_paths);
  for (const HiveFile& file : files) facts += with_paths ? file.path : "";
  return serac::fingerprint(facts);
}

std::string HiveState::partition_name(std::size_t folder) const {
  Strings parts;
  for (const auto& [key, value] : std::views::zip(table.partition_keys, folders[folder].values))
    parts.push_back(cat("{}={}", key.name, value));
  return join(parts, "/");
}

}  // namespace serac
