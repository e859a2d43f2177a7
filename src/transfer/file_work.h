#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <vector>

#include "transfer/copier.h"
#include "transfer/shard.h"

namespace serac {

struct Timing {
  std::int64_t start_ms = 0;
  std::int64_t duration_ms = 0;

  static Timing since(std::int64_t start_ms);
};

// The work on one table that reads every byte of a file. The calling thread does a task at once. With the
// Spark engine, executors do them in batches, and a task's `then` is called later, from any thread. So
// finish() must come before the end of anything that a `then` refers to. Thread-safe.
class FileWork {
 public:
  // Every path written must lie below one of `roots`.
  FileWork(const Storage& from, const Storage& to, TransferResources& share, Strings roots = {})
      : source(from), target(to), resources(share), roots_(std::move(roots)) {}

  using Copied = std::function<void(const CopyResult&, Timing)>;
  void copy(Copier& copier, const CopyTask& task, const Copied& then);
  // As checksum_if_same, of a file of the source and one of the target.
  void compare(const std::string& from, const std::string& to, std::uint64_t size,
               const std::function<void(const std::optional<std::string>&)>& then);
  // As read_checksum, of a file of the target.
  void take_checksum(const std::string& path, std::uint64_t size, const std::string& like,
                     const std::function<void(const std::string&)>& then);
  void finish();

  // For adding other kinds of task, each of which `serac worker` must know.
  bool uses_spark() const { return resources.spark() != nullptr; }
  using Done = std::function<void(const Json& result, Timing)>;
  // Has the worker refuse the task unless it finds at `path` the file of the target that serac does.
  void require_same_file(ShardTask& task, const std::string& path) const;
  void send(ShardTask task, Done then);

  const Storage& source;
  const Storage& target;
  TransferResources& resources;

 private:
  struct Batch {
    std::vector<ShardTask> tasks;
    std::vector<Done> continuations;
    std::size_t json_bytes = 0;
  };

  void run(const Batch& batch);

  const Strings roots_;
  std::mutex mutex_;  // Guards the batch.
  Batch batch_;
};

// How a worker does the tasks that FileWork itself sends.
TaskKinds transfer_tasks();

// A worker's settings, or its disks, may lead the same path to another place.
[[noreturn]] void refuse_unseen_file(Fault fault, const std::string& path);

}  // namespace serac
