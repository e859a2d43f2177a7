#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "transfer/shard.h"

namespace serac {

// Has a Spark cluster run `serac worker`. It starts spark-submit when first needed, and again if that has
// ended. Thread-safe.
class SparkEngine {
 public:
  using Listener =
      std::function<void(const std::vector<std::size_t>& indexes, const std::vector<Json>& results)>;

  // `common` is a shard without tasks. `on_done` hears of each task once, when its files are durable.
  void run(const Json& common, const std::vector<ShardTask>& tasks, const Listener& on_done);

 private:
  class Driver;
  std::shared_ptr<Driver> running_driver();

  std::mutex mutex_;
  std::shared_ptr<Driver> driver_;
};

}  // namespace serac
