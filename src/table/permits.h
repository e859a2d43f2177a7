#pragma once

#include <mutex>

#include "base/clock.h"
#include "table/operation_options.h"

namespace serac {

// For a job that goes on: gives the operator's leave to each table until its first success, and
// a clean-up now and then. Thread-safe.
class Permits {
 public:
  Permits(OperationOptions options, std::int64_t grace_ms);

  // `work` returns whether it succeeded, and so does this.
  bool run(const TableId& id, const std::function<bool(const OperationOptions&)>& work);

 private:
  const OperationOptions options_;
  const std::int64_t tidy_every_ms_;
  // A leave given at the start is not for what happens next week.
  const std::int64_t leave_until_ms_ = now_ms() + kDayMs;
  std::mutex mutex_;
  std::map<TableId, std::int64_t> tidied_ms_;
};

}  // namespace serac
