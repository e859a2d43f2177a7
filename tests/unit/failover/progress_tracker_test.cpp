#include "failover/progress_tracker.h"

#include <gtest/gtest.h>

namespace serac {
namespace {

TEST(ProgressTracker, ATableThatWaitsForItsTurnHoldsTheTimestampBack) {
  const TableId id{{"sales"}, "orders"};
  const Moment first = Moment::at(now_ms() - kMinuteMs);
  ProgressTracker tracker;
  tracker.saw_primary({{id, "v1"}}, first);
  tracker.replicated(id, {"uuid", "v2"}, Moment::now());

  tracker.saw_primary({{id, ""}}, Moment::now(), first);

  EXPECT_TRUE(tracker.behind(false).empty());
  EXPECT_LE(tracker.progress().through_ms(), first.time_ms() + 1);
}

TEST(ProgressTracker, ATableThatWasNotAskedForStaysDropped) {
  const TableId id{{"sales"}, "orders"};
  const Moment first = Moment::now();
  ProgressTracker tracker;
  tracker.saw_primary({{id, "v1"}}, first);
  tracker.saw_primary({}, Moment::now());

  tracker.saw_primary({{id, ""}}, Moment::now(), first);
  EXPECT_TRUE(tracker.of(id).is_gone);

  tracker.forget(id);
  tracker.saw_primary({{id, ""}}, Moment::now(), first);
  EXPECT_TRUE(tracker.progress().tables.empty());
}

}  // namespace
}  // namespace serac
