#include "rewrite/calendar.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "iceberg/write/literals.h"

namespace serac::rewrite {
namespace {

constexpr std::int64_t kSecond = 1'000'000;
// No zone has had a rule outside these years, and the library's calendar ends.
constexpr std::int64_t kFirstSecond = kFirstDay * (kDayMicroseconds / kSecond);
constexpr std::int64_t kLastSecond = kLastDay * (kDayMicroseconds / kSecond);

std::int64_t floor_divide(std::int64_t number, std::int64_t step) {
  return (number / step) - (number % step < 0 ? 1 : 0);
}

std::chrono::seconds seconds_of(std::int64_t time) {
  return std::chrono::seconds(std::clamp(floor_divide(time, kSecond), kFirstSecond, kLastSecond));
}

std::int64_t shifted(std::int64_t time, std::int64_t offset) {
  if (__builtin_add_overflow(time, offset, &time))
    fail(Fault::kRefused, "a timestamp is too far off for Iceberg");
  return time;
}

std::int64_t from_julian_time(std::int64_t time) {
  const std::int64_t day = floor_divide(time, kDayMicroseconds);
  return shifted(time, (from_julian_day(day) - day) * kDayMicroseconds);
}

}  // namespace

Zone::Zone(const std::string& name) : name_(name) {
  constexpr std::array<std::string_view, 7> kUtc{"", "Z", "UTC", "GMT", "Etc/UTC", "Etc/GMT", "UCT"};
  if (std::ranges::contains(kUtc, name)) return;
  const std::string offset = name.substr(name.starts_with("GMT") || name.starts_with("UTC") ? 3 : 0);
  if (std::string start; (offset.starts_with('+') || offset.starts_with('-')) &&
                         append_literal(start, {Primitive::kTimestampTz}, "1970-01-01 00:00" + offset)) {
    offset_ = -integer_of(start);
    return;
  }
  try {
    zone_ = std::chrono::locate_zone(name);
  } catch (const std::runtime_error&) {
    fail(Fault::kUsage, "there is no time zone '{}'; write it like Europe/Paris or +05:30", name);
  }
}

std::int64_t Zone::to_wall(std::int64_t instant) {
  const std::chrono::seconds second = seconds_of(instant);
  if (zone_ != nullptr && (second.count() < from_ || second.count() >= until_)) {
    const std::chrono::sys_info info = zone_->get_info(std::chrono::sys_seconds(second));
    offset_ = info.offset.count() * kSecond;
    from_ = info.begin.time_since_epoch().count();
    until_ = info.end.time_since_epoch().count();
  }
  return shifted(instant, offset_);
}

std::int64_t Zone::to_instant(std::int64_t wall) const {
  if (zone_ == nullptr) return shifted(wall, -offset_);
  return shifted(
      wall, -zone_->get_info(std::chrono::local_seconds(seconds_of(wall))).first.offset.count() * kSecond);
}

std::int64_t Zone::standard_offset() const {
  if (zone_ == nullptr) return offset_;
  using std::chrono::sys_days;
  const auto offset_in = [&](std::chrono::month month) {
    return zone_->get_info(sys_days(std::chrono::year(2025) / month / 1)).offset;
  };
  return std::min(offset_in(std::chrono::January), offset_in(std::chrono::July)).count() * kSecond;
}

std::int64_t from_julian_day(std::int64_t day) {
  if (day >= kFirstGregorianDay) return day;
  // The calendars part by a day in each century that 400 does not divide. Years begin in March here, the
  // first on the Julian 0000-03-01.
  constexpr std::int64_t kYearZero = -719'470;
  const std::int64_t century = floor_divide(floor_divide((4 * (day - kYearZero)) + 3, 1461), 100);
  return day - (century - floor_divide(century, 4) - 2);
}

bool TimeConversion::keeps_modern_times(bool wants_instant) const {
  if (clock == StoredClock::kWall) return !wants_instant || reader.is_utc();
  return wants_instant || (clock == StoredClock::kWriterWall ? writer : reader).is_utc();
}

std::int64_t TimeConversion::apply(std::int64_t stored, bool wants_instant) {
  if (clock == StoredClock::kWall) {
    const std::int64_t wall = is_julian ? from_julian_time(stored) : stored;
    return wants_instant ? reader.to_instant(wall) : wall;
  }
  const bool shows_writer_wall = clock == StoredClock::kWriterWall && !wants_instant;
  if (stored < kFirstModernDay * kDayMicroseconds && (is_julian || shows_writer_wall)) {
    const auto relabel = [&](std::int64_t time) { return is_julian ? from_julian_time(time) : time; };
    const std::int64_t wall = has_old_zone_rules ? relabel(shifted(stored, writer.standard_offset()))
                                                 : writer.to_wall(relabel(stored));
    if (shows_writer_wall) return wall;
    stored = writer.to_instant(wall);
  }
  return wants_instant ? stored : (shows_writer_wall ? writer : reader).to_wall(stored);
}

}  // namespace serac::rewrite
