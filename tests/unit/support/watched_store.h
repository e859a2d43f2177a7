#pragma once

#include <functional>
#include <mutex>

#include "base/text.h"
#include "storage/local/local_store.h"

namespace serac {

// The local file system, with a log of each call as "VERB PATH" and a hook that can make one fail.
class WatchedStore : public Store {
 public:
  using Hook = std::function<void(std::string_view verb, const std::string& path)>;

  std::optional<FileInfo> stat(const std::string& path) const override;
  Chunk read(const std::string& path, std::optional<ByteRange> range) const override;
  std::vector<FolderEntry> list(const std::string& folder) const override;
  std::string identity(const std::string& path) const override { return local_.identity(path); }
  std::unique_ptr<WriteBatch> begin_batch(const std::string& root) override;
  bool put(const std::string& path, std::string_view bytes, const WriteOptions& options) override;
  void remove(const std::string& path) override;

  // The verbs are stat, read, list, stage, flush, put, put-done and remove.
  void note(std::string_view verb, const std::string& path) const;
  // The calls since it was last called that hold `part`.
  Strings take_log(std::string_view part = "");

  Hook hook;  // Never runs in two threads at once.

 private:
  LocalStore local_;
  mutable std::recursive_mutex mutex_;
  mutable Strings log_;
};

}  // namespace serac
