#pragma once

#include <condition_variable>
#include <functional>
#include <map>
#include <mutex>
#include <thread>
#include <vector>

#include "catalog/table_id.h"

namespace serac {

// Runs work on tables, never twice at once on one. A table that fails waits ever longer and is tried
// again. Work that takes long stops counting against the limit, so it starves nothing. Thread-safe.
class WorkQueue {
 public:
  enum class Urgency : std::uint8_t { kChanged, kRoutine };
  // Returns whether it succeeded. It runs under a stop token that the destructor triggers.
  using Work = std::function<bool(const TableId&)>;

  explicit WorkQueue(Work work) : work_(std::move(work)) {}
  ~WorkQueue();

  void add(const TableId& id, Urgency urgency);
  // Work that is running goes on, and is not tried again.
  void remove(const TableId& id);
  // Whether it was added again since its running work began.
  bool is_waiting(const TableId& id) const;
  // Whether nothing runs or waits, apart from what has failed.
  bool is_idle() const;

 private:
  struct Item {
    Urgency urgency = Urgency::kRoutine;
    double due_seconds = 0;
    int failures = 0;
  };
  struct Running {
    Item item;
    double since_seconds = 0;
    bool removed = false;
  };

  void serve(const std::stop_token& stop);
  std::map<TableId, Item>::iterator next_item();

  const Work work_;
  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  std::map<TableId, Item> waiting_;
  std::map<TableId, Running> running_;
  std::stop_source stop_;
  std::vector<std::jthread> workers_;
};

}  // namespace serac
