#include "table/allowance.h"

#include <thread>

#include "base/deadline.h"
#include "base/error.h"
#include "base/stop.h"

namespace serac {
namespace {

constexpr double kCheckEverySeconds = 0.25;

// Whether `work` got to its end.
bool run_unless(const std::function<bool()>& must_pause, const std::function<void()>& work) {
  std::stop_source pause;
  const std::jthread guard = in_background([&] {
    while (!must_pause()) sleep_seconds(kCheckEverySeconds);
    pause.request_stop();
  });
  return run_until(pause.get_token(), work);
}

}  // namespace

std::string reason_to_pause(const Limits& limits, std::int64_t time_ms, std::uint64_t bytes_today) {
  const std::int64_t minute = time_ms % kDayMs / kMinuteMs;
  const bool after_start = minute >= limits.from_minute;
  const bool before_end = minute < limits.until_minute;
  if (!(limits.from_minute < limits.until_minute ? after_start && before_end : after_start || before_end)) {
    return cat("its hours begin at {:02}:{:02} UTC", limits.from_minute / 60, limits.from_minute % 60);
  }
  if (limits.bytes_per_day == 0 || bytes_today < limits.bytes_per_day) return "";
  return cat("it has copied its {} for today, and goes on at 00:00 UTC", format_bytes(limits.bytes_per_day));
}

void run_within_limits(const Limits& limits, const std::function<std::uint64_t()>& bytes_today,
                       const std::function<void(const std::string&)>& paused,
                       const std::function<void()>& work) {
  if (limits.bytes_per_day == 0 && limits.from_minute == limits.until_minute) return work();
  const auto reason = [&] { return reason_to_pause(limits, now_ms(), bytes_today()); };
  for (std::string told;; sleep_seconds(kCheckEverySeconds)) {
    if (const std::string now = reason(); now != told) paused(told = now);
    if (told.empty() && run_unless([&] { return !reason().empty(); }, work)) return;
  }
}

}  // namespace serac
