#include "transfer/resources.h"

#include <algorithm>
#include <thread>

#include "base/bytes.h"
#include "base/clock.h"
#include "base/stop.h"
#include "transfer/spark_engine.h"

namespace serac {
namespace {

constexpr std::uint64_t kBufferMemory = 192 * kMiB;
// For small files, and for a job's first buffer, while other copies fill the rest.
constexpr std::uint64_t kReservedMemory = 24 * kMiB;
constexpr std::uint64_t kLargestSmallBuffer = 256 * kKiB;
constexpr double kSliceSeconds = 0.01;

std::uint64_t lower_limit(std::uint64_t first, std::uint64_t second) {
  return first == 0 || second == 0 ? first + second : std::min(first, second);
}

std::size_t usual_jobs(bool is_all_local, std::uint64_t bytes_per_second) {
  // A small file takes two round trips, however little it holds. Local copies wait for no network,
  // and more threads only contend for the file system.
  const std::size_t jobs =
      is_all_local ? std::clamp<std::size_t>(2 * std::size_t{std::thread::hardware_concurrency()}, 4, 32)
                   : ThreadPool::kProcessHelpers;
  // Threads that wait for bandwidth would be lost to other jobs.
  return bytes_per_second == 0 ? jobs : std::clamp<std::size_t>(bytes_per_second / (256 * kKiB), 4, jobs);
}

}  // namespace

void Throttle::pass(std::uint64_t bytes) {
  if (rate() == 0) return;
  std::unique_lock lock(mutex_);
  const double now = steady_seconds();
  // Starting a little in the past makes up for a sleep that ended late.
  booked_until_ = std::max(booked_until_, now - kSliceSeconds) +
                  (static_cast<double>(bytes) / static_cast<double>(rate()));
  const double wait = booked_until_ - now;
  lock.unlock();
  if (wait > 0) sleep_seconds(wait);
}

Throttle& process_throttle() {
  static Throttle throttle;
  return throttle;
}

TransferResources::TransferResources(const TransferLimits& limits)
    : bytes_per_second_(lower_limit(limits.bytes_per_second, process_throttle().rate())),
      throttle_(limits.bytes_per_second),
      pool_(limits.jobs.value_or(usual_jobs(limits.is_all_local, bytes_per_second_))) {
  if (limits.jobs) transfers_.emplace(*limits.jobs);
  if (limits.uses_spark) spark_ = std::make_shared<SparkEngine>();
}

void TransferResources::throttle(std::uint64_t bytes) {
  if (bytes_per_second_ == 0) return;
  // In slices, so that callers take turns and none waits for another's whole part.
  const auto slice = std::max<std::uint64_t>(
      static_cast<std::uint64_t>(static_cast<double>(bytes_per_second_) * kSliceSeconds), 1);
  for (std::uint64_t done = 0; done < bytes; done += slice) {
    throttle_.pass(std::min(slice, bytes - done));
    process_throttle().pass(std::min(slice, bytes - done));
  }
}

void TransferResources::with_memory(std::uint64_t bytes, const std::function<void()>& work) {
  static Semaphore buffers(kBufferMemory);
  static Semaphore reserve(kReservedMemory);
  const Semaphore::Permit turn = transfers_ ? transfers_->acquire() : nullptr;
  if (bytes == 0) return work();
  const bool may_use_reserve = buffer_count_++ == 0 || bytes <= kLargestSmallBuffer;
  const std::shared_ptr<void> count_down(nullptr, [&](void*) { --buffer_count_; });
  Semaphore::Permit permit = buffers.try_acquire(bytes);
  if (!permit && may_use_reserve) permit = reserve.try_acquire(bytes);
  if (!permit) permit = buffers.acquire(bytes);
  throw_if_stopped();
  work();
}

}  // namespace serac
