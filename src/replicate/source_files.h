#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>

#include "iceberg/manifest.h"
#include "replicate/path_map.h"
#include "storage/storage.h"

namespace serac {

// Reads a source table's manifests and lists by the paths that it records. Planning, copying and
// translating each go through them, so they are kept in memory up to a limit. Thread-safe.
class SourceFiles {
 public:
  SourceFiles(const Storage& storage, const PathMap& paths) : storage_(storage), paths_(paths) {}

  const Storage& storage() const { return storage_; }
  std::shared_ptr<const std::string> read(const std::string& recorded_path);
  std::vector<ManifestFile> manifests_of(const Snapshot& snapshot);

 private:
  const Storage& storage_;
  const PathMap& paths_;
  std::mutex mutex_;
  std::unordered_map<std::string, std::shared_ptr<const std::string>> kept_;
  std::uint64_t kept_bytes_ = 0;
};

}  // namespace serac
