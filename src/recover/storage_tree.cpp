#include "recover/storage_tree.h"

#include <algorithm>
#include <mutex>
#include <ranges>

#include "base/error.h"
#include "storage/path.h"

namespace serac {

void walk_tree(const Storage& storage, const std::string& root, ThreadPool& pool, const VisitFolder& visit) {
  // Symbolic links may lead in a circle.
  constexpr int kDeepestLevel = 32;
  std::mutex mutex;
  Strings level{root};
  for (int depth = 0; !level.empty() && depth < kDeepestLevel; ++depth) {
    const Strings folders = std::exchange(level, {});
    pool.for_each(folders.size(), [&](std::size_t index) {
      const std::vector<FolderEntry> entries = storage.list(folders[index]);
      const std::scoped_lock lock(mutex);
      if (!visit(folders[index], entries)) return;
      for (const FolderEntry& entry : entries) {
        if (entry.is_folder && !entry.name.starts_with('.'))
          level.push_back(join_path(folders[index], entry.name));
      }
    });
  }
}

Strings list_tree(const Storage& storage, const std::string& root, ThreadPool& pool) {
  Strings files;
  walk_tree(storage, root, pool, [&](const std::string& folder, const std::vector<FolderEntry>& entries) {
    if (folder != root && std::ranges::contains(entries, "metadata", &FolderEntry::name)) return false;
    for (const FolderEntry& entry : entries) {
      if (!entry.is_folder && !entry.name.starts_with('.')) files.push_back(join_path(folder, entry.name));
    }
    return true;
  });
  std::ranges::sort(files);
  return files;
}

void remove_tree(Storage& storage, const std::string& root, ThreadPool& pool) {
  Strings folders;
  walk_tree(storage, root, pool, [&](const std::string& folder, const std::vector<FolderEntry>& entries) {
    folders.push_back(folder);
    for (const FolderEntry& entry : entries) {
      const std::string path = join_path(folder, entry.name);
      entry.is_folder ? storage.at(path).remove_empty_folder(path) : storage.at(path).remove(path);
    }
    return true;
  });
  for (const std::string& folder : folders | std::views::reverse)
    storage.at(folder).remove_empty_folder(folder);
}

bool is_kept_by_serac(const std::string& table_location, const std::string& path) {
  const std::string place = canonical_path(path);
  const std::string_view below = path_below(canonical_path(table_location), place).value_or("");
  return below == "/metadata/serac-orphans-checked" ||
         std::ranges::any_of(
             std::array{"history", "checksums", "checks", "clean-up"},
             [&](const char* folder) { return below.starts_with(format("/metadata/serac-{}/", folder)); });
}

}  // namespace serac
