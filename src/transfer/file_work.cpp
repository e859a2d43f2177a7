#include "transfer/file_work.h"

#include <utility>

#include "base/bytes.h"
#include "base/clock.h"
#include "base/error.h"
#include "transfer/compare.h"
#include "transfer/spark_engine.h"

namespace serac {
namespace {

// These bound a batch's memory, and are still far more than a cluster does at once.
constexpr std::size_t kTasksPerBatch = 50'000;
constexpr std::size_t kJsonBytesPerBatch = 128 * kMiB;

std::uint64_t size_in(const Json& json) { return static_cast<std::uint64_t>(json.integer("size")); }

Json do_copy(const Json& task, const Worksite& site) {
  const CopyResult copy = site.copier.copy(
      {task.string("from"), task.string("to"), size_in(task), task["any-size"] == Json(true)});
  return Json::object({{"copied", copy.copied}, {"size", copy.size}, {"checksum", copy.checksum}});
}

Json do_compare(const Json& task, const Worksite& site) {
  return Json::object(
      {{"checksum", or_null(checksum_if_same(site.source, task.string("from"), site.target, task.string("to"),
                                             size_in(task), site.resources))}});
}

Json do_checksum(const Json& task, const Worksite& site) {
  return Json::object({{"checksum", read_checksum(site.target, task.string("path"), size_in(task),
                                                  site.resources, task.string("like"))}});
}

}  // namespace

Timing Timing::since(std::int64_t start_ms) { return {start_ms, now_ms() - start_ms}; }

TaskKinds transfer_tasks() { return {{"copy", do_copy}, {"compare", do_compare}, {"checksum", do_checksum}}; }

void refuse_unseen_file(Fault fault, const std::string& path) {
  fail(fault,
       "Spark's workers have written {}, but serac does not see it there; they must reach the same storage",
       path);
}

void FileWork::copy(Copier& copier, const CopyTask& task, const Copied& then) {
  if (!uses_spark()) {
    const std::int64_t start_ms = now_ms();
    const CopyResult result = copier.copy(task);
    return then(result, Timing::since(start_ms));
  }
  send({"copy", task.size,
        Json::object({{"from", task.from}, {"to", task.to}, {"any-size", task.accept_other_size}})},
       [this, &copier, path = task.to, then](const Json& result, Timing timing) {
         const CopyResult copy{result["copied"].boolean(), size_in(result), result.string("checksum")};
         const std::optional<FileInfo> found = target.stat(path);
         if (!found || found->size != copy.size) refuse_unseen_file(Fault::kRefused, path);
         copier.count(copy.size);
         then(copy, timing);
       });
}

void FileWork::compare(const std::string& from, const std::string& to, std::uint64_t size,
                       const std::function<void(const std::optional<std::string>&)>& then) {
  if (!uses_spark()) return then(checksum_if_same(source, from, target, to, size, resources));
  ShardTask task{"compare", size, Json::object({{"from", from}, {"to", to}})};
  require_same_file(task, to);
  send(std::move(task), [then](const Json& result, Timing) {
    then(result.has("checksum") ? std::optional(result.string("checksum")) : std::nullopt);
  });
}

void FileWork::take_checksum(const std::string& path, std::uint64_t size, const std::string& like,
                             const std::function<void(const std::string&)>& then) {
  if (!uses_spark()) return then(read_checksum(target, path, size, resources, like));
  ShardTask task{"checksum", size, Json::object({{"path", path}, {"like", like}})};
  require_same_file(task, path);
  send(std::move(task), [then](const Json& result, Timing) { then(result.string("checksum")); });
}

void FileWork::require_same_file(ShardTask& task, const std::string& path) const {
  task.details.set("witness", witness_of(target, path));
}

void FileWork::send(ShardTask task, Done then) {
  const std::size_t json_bytes = task.details.dump().size();
  std::unique_lock lock(mutex_);
  batch_.tasks.push_back(std::move(task));
  batch_.continuations.push_back(std::move(then));
  batch_.json_bytes += json_bytes;
  if (batch_.tasks.size() < kTasksPerBatch && batch_.json_bytes < kJsonBytesPerBatch) return;
  const Batch full = std::exchange(batch_, {});
  lock.unlock();
  run(full);
}

void FileWork::finish() {
  // A `then` may add tasks.
  while (!batch_.tasks.empty()) run(std::exchange(batch_, {}));
}

void FileWork::run(const Batch& batch) {
  resources.spark()->run(shard_without_tasks(source, target, roots_, resources.bytes_per_second()),
                         batch.tasks,
                         [&](const std::vector<std::size_t>& indexes, const std::vector<Json>& results) {
                           resources.pool().for_each(indexes.size(), [&](std::size_t at) {
                             const Json& result = results[at];
                             batch.continuations[indexes[at]](
                                 result, {result.integer("start-ms"), result.integer("duration-ms")});
                           });
                         });
}

}  // namespace serac
