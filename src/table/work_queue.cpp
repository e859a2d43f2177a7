#include "table/work_queue.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "base/clock.h"
#include "base/error.h"
#include "base/stop.h"

namespace serac {
namespace {

constexpr std::size_t kMostAtOnce = 32;
constexpr std::ptrdiff_t kMostRoutine = 8;
constexpr std::ptrdiff_t kMostYoung = 12;
constexpr double kYoungSeconds = 0.5;
constexpr double kLongestBackoffSeconds = 60;
constexpr std::chrono::milliseconds kLookAgain{250};

}  // namespace

WorkQueue::~WorkQueue() {
  {
    // With the lock, no worker starts another once this has passed.
    const std::scoped_lock lock(mutex_);
    waiting_.clear();
    for (Running& running : running_ | std::views::values) running.removed = true;
  }
  stop_.request_stop();
  workers_.clear();
}

void WorkQueue::add(const TableId& id, Urgency urgency) {
  const std::scoped_lock lock(mutex_);
  Item& item = waiting_.try_emplace(id, Item{urgency, steady_seconds()}).first->second;
  item.urgency = std::min(item.urgency, urgency);
  if (workers_.empty()) workers_.emplace_back([this] { serve(stop_.get_token()); });
  changed_.notify_one();
}

void WorkQueue::remove(const TableId& id) {
  const std::scoped_lock lock(mutex_);
  waiting_.erase(id);
  if (const auto running = running_.find(id); running != running_.end()) running->second.removed = true;
}

bool WorkQueue::is_waiting(const TableId& id) const {
  const std::scoped_lock lock(mutex_);
  return waiting_.contains(id);
}

bool WorkQueue::is_idle() const {
  const std::scoped_lock lock(mutex_);
  return running_.empty() &&
         std::ranges::all_of(waiting_, [](const auto& pair) { return pair.second.failures > 0; });
}

std::map<TableId, WorkQueue::Item>::iterator WorkQueue::next_item() {
  const double now = steady_seconds();
  const auto running = running_ | std::views::values;
  auto best = waiting_.end();
  if (std::ranges::count_if(running, [&](const Running& one) {
        return now - one.since_seconds < kYoungSeconds;
      }) >= kMostYoung) {
    return best;
  }
  const bool routine_is_full = std::ranges::count_if(running, [](const Running& one) {
                                 return one.item.urgency == Urgency::kRoutine;
                               }) >= kMostRoutine;
  for (auto at = waiting_.begin(); at != waiting_.end(); ++at) {
    const Item& item = at->second;
    if (item.due_seconds > now || (routine_is_full && item.urgency == Urgency::kRoutine) ||
        running_.contains(at->first))
      continue;
    if (best == waiting_.end() || std::pair(item.urgency, item.due_seconds) <
                                      std::pair(best->second.urgency, best->second.due_seconds)) {
      best = at;
    }
  }
  return best;
}

void WorkQueue::serve(const std::stop_token& stop) {
  const StopScope stoppable(stop);
  std::unique_lock lock(mutex_);
  while (!stop.stop_requested()) {
    const auto next = next_item();
    if (next == waiting_.end()) {
      changed_.wait(lock, stop, [&] { return !waiting_.empty(); });
      changed_.wait_for(lock, stop, kLookAgain, [&] { return next_item() != waiting_.end(); });
      continue;
    }
    const TableId id = next->first;
    running_[id] = {waiting_.extract(next).mapped(), steady_seconds()};
    // One worker is always free, for whatever comes next.
    if (running_.size() == workers_.size() && workers_.size() < kMostAtOnce) {
      workers_.emplace_back([this] { serve(stop_.get_token()); });
    }
    changed_.notify_one();

    lock.unlock();
    bool succeeded = false;
    // A stop ends the loop, and anything else counts as a failure.
    ignoring_errors([&] { succeeded = work_(id); });
    lock.lock();

    Running done = running_.extract(id).mapped();
    if (succeeded || done.removed) continue;
    done.item.due_seconds =
        steady_seconds() + std::min(std::exp2(done.item.failures++), kLongestBackoffSeconds);
    waiting_[id] = done.item;
  }
}

}  // namespace serac
