#include "service/stage_counts.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "base/clock.h"

namespace serac {

void StageCounts::add(Stage stage, std::uint64_t changes, std::int64_t source_ms) {
  const std::scoped_lock lock(mutex_);
  Count& count = counts_.at(std::to_underlying(stage));
  count = {count.changes + changes, now_ms(),
           source_ms > 0 ? Json(std::max<std::int64_t>(now_ms() - source_ms, 0)) : Json()};
}

bool StageCounts::set_retained_wal(std::uint64_t bytes, const std::string& warning) {
  const std::scoped_lock lock(mutex_);
  retained_wal_bytes_ = bytes;
  return std::exchange(wal_warning_, warning) != warning;
}

void StageCounts::add_to(Json& status) const {
  const std::scoped_lock lock(mutex_);
  for (const auto& [name, count] : std::views::zip(kStageNames, counts_))
    status.edit("stages").set(
        name,
        Json::object({{"changes", count.changes}, {"time_ms", count.time_ms}, {"lag_ms", count.lag_ms}}));
  status.set("retained_wal_bytes", retained_wal_bytes_);
  if (!wal_warning_.empty()) status.edit("warnings").push_back(wal_warning_);
}

}  // namespace serac
