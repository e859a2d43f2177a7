#include "table/permits.h"

#include <algorithm>

namespace serac {

Permits::Permits(OperationOptions options, std::int64_t interval_ms)
    : options_(std::move(options)), tidy_every_ms_(std::clamp<std::int64_t>(interval_ms, 1000, kHourMs)) {}

bool Permits::run(const TableId& id, const std::function<bool(const OperationOptions&)>& work) {
  std::unique_lock lock(mutex_);
  tidied_ms_.try_emplace(id, 0);
  lock.unlock();
  OperationOptions options =
      !has_succeeded(id) && now_ms() < leave_until_ms_ ? options_.for_table(id) : OperationOptions{};
  options.clean_up = is_clean_up_due(id);
  const bool succeeded = work(options);
  lock.lock();
  const auto table = tidied_ms_.find(id);
  if (succeeded && options.clean_up && table != tidied_ms_.end()) table->second = now_ms();
  return succeeded;
}

void Permits::forget(const TableId& id) {
  const std::scoped_lock lock(mutex_);
  tidied_ms_.erase(id);
}

std::int64_t Permits::tidied_ms(const TableId& id) const {
  const std::scoped_lock lock(mutex_);
  const auto table = tidied_ms_.find(id);
  return table == tidied_ms_.end() ? 0 : table->second;
}

}  // namespace serac
