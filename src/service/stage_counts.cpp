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

void StageCounts::set_retained_wal(std::uint64_t bytes) {
  const std::scoped_lock lock(mutex_);
  retained_wal_bytes_ = bytes;
}

void StageCounts::add_to(Json& status) const {
  const std::scoped_lock lock(mutex_);
  for (const auto& [name, count] : std::views::zip(kStageNames, counts_))
    status.edit("stages").set(
        name,
        Json::object({{"changes", count.changes}, {"time_ms", count.time_ms}, {"lag_ms", count.lag_ms}}));
  status.set("retained_wal_bytes", retained_wal_bytes_);
}

}  // namespace serac
