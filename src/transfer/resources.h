#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>

#include "base/semaphore.h"
#include "base/thread_pool.h"

namespace serac {

class SparkEngine;

// Paces bytes, first come first served. Thread-safe.
class Throttle {
 public:
  // 0 is no limit.
  explicit Throttle(std::uint64_t bytes_per_second = 0) : bytes_per_second_(bytes_per_second) {}

  std::uint64_t rate() const { return bytes_per_second_; }
  void set_rate(std::uint64_t bytes_per_second) { bytes_per_second_ = bytes_per_second; }
  // Waits until `bytes` more may move.
  void pass(std::uint64_t bytes);

 private:
  std::atomic<std::uint64_t> bytes_per_second_;
  std::mutex mutex_;
  double booked_until_ = 0;
};

// Limits all jobs together.
Throttle& process_throttle();

struct TransferLimits {
  std::optional<std::size_t> jobs;     // Transfers at once. By default, what suits the stores.
  std::uint64_t bytes_per_second = 0;  // 0 is no limit.
  bool is_all_local = false;
  bool uses_spark = false;
};

// One job's share of the process's threads, buffers and bandwidth. Thread-safe.
class TransferResources {
 public:
  explicit TransferResources(const TransferLimits& limits);

  ThreadPool& pool() { return pool_; }
  // Null unless the job uses Spark.
  SparkEngine* spark() const { return spark_.get(); }
  // The lower of the job's limit and the process's; 0 if there is neither.
  std::uint64_t bytes_per_second() const { return bytes_per_second_; }

  // Waits until `bytes` more may move.
  void throttle(std::uint64_t bytes);
  // Runs `work` once `bytes` of buffers are free, and one of the `jobs`. Calls must not nest.
  void with_memory(std::uint64_t bytes, const std::function<void()>& work);

 private:
  const std::uint64_t bytes_per_second_;
  Throttle throttle_;
  ThreadPool pool_;
  std::optional<Semaphore> transfers_;  // Tables run on threads of their own, beside the pool's.
  std::atomic<int> buffer_count_ = 0;
  std::shared_ptr<SparkEngine> spark_;
};

}  // namespace serac
