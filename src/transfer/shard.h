#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "base/json.h"
#include "transfer/copier.h"

namespace serac {

// A shard is JSON that tells a worker what to do with which files. It holds no secret.

struct ShardTask {
  std::string kind;
  std::uint64_t size = 0;  // Of the file that it reads.
  Json details;
};

// Groups of the tasks' indexes, with about the same bytes in each.
std::vector<std::vector<std::size_t>> divide_evenly(const std::vector<ShardTask>& tasks,
                                                    std::size_t max_groups);

// What all shards of a table have in common. `roots` are as a Copier takes them.
Json shard_without_tasks(const Storage& source, const Storage& target, const Strings& roots,
                         std::uint64_t bytes_per_second);
void add_to_shard(Json& shard, const ShardTask& task);

// What tells a file from one of the same path in another store.
Json witness_of(const Storage& storage, const std::string& path);

// What a worker does its tasks with.
struct Worksite {
  const Storage& source;
  const Storage& target;
  Storage& below_roots;  // The target, where it may be written.
  Copier& copier;
  TransferResources& resources;
};
// By kind, what does a task and returns its result, which is an object.
using TaskKinds = std::map<std::string, std::function<Json(const Json& task, const Worksite&)>>;

// Does the shard's tasks, with the properties in SERAC_SOURCE_PROPERTIES and SERAC_TARGET_PROPERTIES,
// and makes their files durable. Returns the result, which holds an error that another try would not
// repair; others are thrown.
Json run_shard(const Json& shard, const TaskKinds& kinds);
// In the order of the shard's tasks. Throws the result's error.
const std::vector<Json>& task_results_in(const Json& result);

}  // namespace serac
