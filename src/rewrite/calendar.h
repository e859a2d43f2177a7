#pragma once

#include <chrono>
#include <cstdint>
#include <string>

#include "iceberg/columnar/footer.h"

namespace serac::rewrite {

// Times are microseconds since 1970. It remembers its last answer, so each thread needs its own copy.
class Zone {
 public:
  Zone() = default;
  // A name of the IANA database, or an offset such as GMT+05:30. Throws kUsage.
  explicit Zone(const std::string& name);

  const std::string& name() const { return name_; }
  bool is_utc() const { return zone_ == nullptr && offset_ == 0; }
  std::int64_t to_wall(std::int64_t instant);
  // Of a time that a zone has twice, the first; of one that it skips, the moment after.
  std::int64_t to_instant(std::int64_t wall) const;
  // Without daylight saving, as it is today.
  std::int64_t standard_offset() const;

 private:
  std::string name_;
  const std::chrono::time_zone* zone_ = nullptr;
  std::int64_t offset_ = 0;  // From `from_` until `until_`, or always without a zone.
  std::int64_t from_ = 0;
  std::int64_t until_ = 0;
};

// The Gregorian day that is written as that one is in the Julian calendar, if it is before the reform.
std::int64_t from_julian_day(std::int64_t day);

// How a file's timestamps become a table's.
struct TimeConversion {
  std::int64_t apply(std::int64_t stored, bool wants_instant);
  // Whether it leaves all times from 1900 on as they are.
  bool keeps_modern_times(bool wants_instant) const;

  StoredClock clock = StoredClock::kWall;
  bool is_julian = false;
  bool has_old_zone_rules = false;
  Zone writer;
  Zone reader;  // In which Hive shows an instant.
};

// 1900-01-01, and the last year that nanoseconds reach.
constexpr std::int64_t kFirstModernDay = -25'567;
constexpr std::int64_t kLastNanosecondDay = 106'650;

}  // namespace serac::rewrite
