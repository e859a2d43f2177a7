#pragma once

#include <mutex>

#include "base/clock.h"
#include "table/operation_options.h"

namespace serac {

// For a job that goes on: gives the operator's leave to each table until its first success, and
// a clean-up now and then. Thread-safe.
class Permits {
 public:
  // The clean-ups of a table are `interval_ms` apart, but from a second to an hour.
  Permits(OperationOptions options, std::int64_t interval_ms);

  // `work` returns whether it succeeded, and so does this.
  bool run(const TableId& id, const std::function<bool(const OperationOptions&)>& work);
  // The next table of that name starts afresh.
  void forget(const TableId& id);

  bool has_succeeded(const TableId& id) const { return tidied_ms(id) != 0; }
  bool is_clean_up_due(const TableId& id) const { return now_ms() - tidied_ms(id) >= tidy_every_ms_; }
  std::int64_t tidy_every_ms() const { return tidy_every_ms_; }

 private:
  std::int64_t tidied_ms(const TableId& id) const;

  const OperationOptions options_;
  const std::int64_t tidy_every_ms_;
  // A leave given at the start is not for what happens next week.
  const std::int64_t leave_until_ms_ = now_ms() + kDayMs;
  mutable std::mutex mutex_;
  std::map<TableId, std::int64_t> tidied_ms_;  // 0 before the first success.
};

}  // namespace serac
