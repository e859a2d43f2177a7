#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "transfer/shard.h"

namespace serac {

// Has a Spark cluster copy files. It starts spark-submit when first needed, and again if that has
// ended. Thread-safe.
class SparkEngine {
 public:
  using Listener = std::function<void(const CopyTask& task, const ShardedCopy& copy)>;

  // `common` is a shard without files. `on_copied` hears of each file once, when it is durable.
  void copy(const Json& common, const std::vector<CopyTask>& tasks, const Listener& on_copied);

 private:
  class Driver;
  std::shared_ptr<Driver> running_driver();

  std::mutex mutex_;
  std::shared_ptr<Driver> driver_;
};

}  // namespace serac
