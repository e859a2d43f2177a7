#include "base/clock.h"

#include "support/testing.h"

namespace serac {
namespace {

TEST(Clock, ATimeHeedsItsZoneAndMustHaveOne) {
  EXPECT_EQ(parse_utc_time("1970-01-02T00:00:00Z"), kDayMs);
  EXPECT_EQ(parse_utc_time("1970-01-02T02:00:00.25+02:00"), kDayMs + 250);
  EXPECT_EQ(parse_utc_time("1970-01-02T00:00:00"), std::nullopt);
  EXPECT_EQ(parse_utc_time("1970-01-02T00:00:00Z or so"), std::nullopt);
}

TEST(Clock, ADurationMustHaveAUnit) {
  EXPECT_EQ(parse_duration("30d"), 30 * kDayMs);
  EXPECT_EQ(parse_duration("30"), std::nullopt);
  EXPECT_EQ(parse_duration("-1h"), std::nullopt);
}

}  // namespace
}  // namespace serac
