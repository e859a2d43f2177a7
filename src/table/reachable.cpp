#include "table/reachable.h"

#include "base/error.h"
#include "storage/path.h"

namespace serac {

void Walk::through(const TableMetadata& table, bool must_be_whole, const Visit& visit) {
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
    if (must_be_whole) check_list_is_whole(snapshot, manifests, storage_);
    std::erase_if(manifests,
                  [&](const ManifestFile& manifest) { return !is_new(Level::kManifest, manifest.path, 0); });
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

}  // namespace serac
