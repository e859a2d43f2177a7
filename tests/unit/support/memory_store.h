#pragma once

#include <algorithm>

#include "base/error.h"
#include "storage/storage.h"

namespace serac {

// Files without folders or batches, for tests that write thousands. For one thread.
class MemoryStore : public Store {
 public:
  std::optional<FileInfo> stat(const std::string& path) const override {
    if (!files_.contains(path)) return std::nullopt;
    return FileInfo{.size = files_.at(path).size()};
  }

  Chunk read(const std::string& path, std::optional<ByteRange> range) const override {
    if (!files_.contains(path)) fail(Fault::kNotFound, "{} does not exist", path);
    const std::string& bytes = files_.at(path);
    const ByteRange wanted = range.value_or(ByteRange{0, bytes.size()});
    return {.bytes = bytes.substr(std::min<std::size_t>(wanted.offset, bytes.size()), wanted.length)};
  }

  std::vector<FolderEntry> list(const std::string& folder) const override {
    fail(Fault::kRefused, "cannot list {}: it is in memory", folder);
  }

  std::string identity(const std::string& path) const override { return path; }

  std::unique_ptr<WriteBatch> begin_batch(const std::string& root) override {
    fail(Fault::kRefused, "cannot stage files in {}: it is in memory", root);
  }

  bool put(const std::string& path, std::string_view bytes, const WriteOptions& options) override {
    if (!options.replace && files_.contains(path)) return false;
    files_[path] = bytes;
    return true;
  }

  void remove(const std::string& path) override { files_.erase(path); }

 private:
  Properties files_;
};

// Keeps what lies below /memory in a MemoryStore.
inline Storage storage_in_memory() {
  Storage storage;
  storage.mount("/memory", std::make_shared<MemoryStore>());
  return storage;
}

}  // namespace serac
