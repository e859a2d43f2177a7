#pragma once

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>

#include "base/thread_pool.h"

namespace serac {

struct TransferLimits {
  std::size_t jobs = 32;
  std::uint64_t bytes_per_second = 0;  // 0 is no limit.
};

std::size_t usual_jobs(bool all_local);

// The threads, memory and bandwidth that all the transfers of a job share.
class TransferResources {
 public:
  explicit TransferResources(TransferLimits limits) : limits_(limits), pool_(limits.jobs) {}

  const TransferLimits& limits() const { return limits_; }
  ThreadPool& pool() { return pool_; }

  // Waits until `bytes` more may move.
  void throttle(std::uint64_t bytes);
  // Runs `work` once there is room for `bytes` of buffers. Calls must not nest.
  void with_memory(std::uint64_t bytes, const std::function<void()>& work);

 private:
  const TransferLimits limits_;
  std::mutex mutex_;
  std::condition_variable memory_freed_;
  std::uint64_t memory_in_use_ = 0;
  double booked_until_ = 0;
  ThreadPool pool_;
};

}  // namespace serac
