#include "transfer/resources.h"

#include <algorithm>
#include <thread>

#include "base/bytes.h"
#include "base/clock.h"
#include "base/stop.h"

namespace serac {
namespace {

constexpr std::uint64_t kMemoryForBuffers = 192 * kMiB;

}  // namespace

void TransferResources::throttle(std::uint64_t bytes) {
  if (limits_.bytes_per_second == 0) return;
  double wait = 0;
  {
    const std::scoped_lock lock(mutex_);
    const double now = steady_seconds();
    booked_until_ = std::max(booked_until_, now) +
                    (static_cast<double>(bytes) / static_cast<double>(limits_.bytes_per_second));
    wait = booked_until_ - now;
  }
  sleep_seconds(wait);
}

void TransferResources::with_memory(std::uint64_t bytes, const std::function<void()>& work) {
  {
    std::unique_lock lock(mutex_);
    memory_freed_.wait(lock,
                       [&] { return memory_in_use_ == 0 || memory_in_use_ + bytes <= kMemoryForBuffers; });
    memory_in_use_ += bytes;
    // Each wakes the next, since waking all would wake a hundred threads for one buffer.
    if (memory_in_use_ < kMemoryForBuffers) memory_freed_.notify_one();
  }
  const auto release = [&] {
    const std::scoped_lock lock(mutex_);
    memory_in_use_ -= bytes;
    memory_freed_.notify_one();
  };
  try {
    throw_if_stopped();
    work();
  } catch (...) {
    release();
    throw;
  }
  release();
}

std::size_t usual_jobs(bool all_local) {
  // A small file takes two round trips, however little it holds.
  constexpr std::size_t kForNetworks = 128;
  // Local copies wait for no network, and more threads than this only contend for the file system.
  return all_local ? std::clamp<std::size_t>(2 * std::size_t{std::thread::hardware_concurrency()}, 4, 32)
                   : kForNetworks;
}

}  // namespace serac
