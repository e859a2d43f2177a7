#include "table/permits.h"

#include <algorithm>

namespace serac {

Permits::Permits(OperationOptions options, std::int64_t grace_ms)
    : options_(std::move(options)), tidy_every_ms_(std::clamp<std::int64_t>(grace_ms, 1000, kHourMs)) {}

bool Permits::run(const TableId& id, const std::function<bool(const OperationOptions&)>& work) {
  std::unique_lock lock(mutex_);
  const std::int64_t tidied_ms = tidied_ms_[id];
  lock.unlock();
  OperationOptions options =
      tidied_ms == 0 && now_ms() < leave_until_ms_ ? options_.for_table(id) : OperationOptions{};
  options.clean_up = now_ms() - tidied_ms >= tidy_every_ms_;
  const bool succeeded = work(options);
  lock.lock();
  if (succeeded && options.clean_up) tidied_ms_[id] = now_ms();
  return succeeded;
}

}  // namespace serac
