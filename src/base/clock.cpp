#include "base/clock.h"

#include <array>
#include <ctime>

#include "base/error.h"
#include "base/text.h"

namespace serac {

std::int64_t now_ms() {
  timespec now{};
  clock_gettime(CLOCK_REALTIME, &now);
  return now.tv_sec * 1000 + now.tv_nsec / 1'000'000;
}

double steady_seconds() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) / 1e9;
}

std::string format_time(std::int64_t time_ms, const char* pattern) {
  const std::time_t seconds = time_ms / 1000;
  std::tm parts{};
  gmtime_r(&seconds, &parts);
  std::array<char, 64> text{};
  return {text.data(), std::strftime(text.data(), text.size(), pattern, &parts)};
}

std::optional<std::int64_t> parse_utc_time(const std::string& text) {
  std::tm parts{};
  const char* after_seconds = strptime(text.c_str(), "%Y-%m-%dT%H:%M:%S", &parts);
  if (after_seconds == nullptr) return std::nullopt;
  std::int64_t time_ms = std::int64_t{timegm(&parts)} * 1000;
  std::string rest = after_seconds;
  if (rest.starts_with('.')) {
    const std::size_t end = std::min(rest.find_first_not_of("0123456789", 1), rest.size());
    time_ms += parse_integer((rest.substr(1, end - 1) + "000").substr(0, 3)).value_or(0);
    rest.erase(0, end);
  }
  std::tm zone{};
  const char* after_zone = strptime(rest.c_str(), "%z", &zone);
  if (after_zone == nullptr || *after_zone != '\0') return std::nullopt;
  return time_ms - (zone.tm_gmtoff * 1000);
}

std::optional<std::int64_t> parse_duration(std::string_view text) {
  constexpr std::int64_t kLargestCount = 1'000'000'000;
  const std::size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  const std::optional<std::int64_t> count = parse_integer(text.substr(0, digits));
  if (!count || *count > kLargestCount) return std::nullopt;
  for (const auto& [unit, ms] :
       {std::pair("ms", 1), {"s", 1000}, {"m", 60'000}, {"h", 3'600'000}, {"d", 86'400'000}}) {
    if (trim(text.substr(digits)) == unit) return *count * ms;
  }
  return std::nullopt;
}

std::string format_duration(double seconds) {
  const auto whole = static_cast<std::int64_t>(seconds);
  if (seconds < 10) return cat("{:.1f}s", seconds);
  if (whole < 60) return cat("{}s", whole);
  if (whole < 3600) return cat("{}m{:02}s", whole / 60, whole % 60);
  return cat("{}h{:02}m", whole / 3600, whole / 60 % 60);
}

}  // namespace serac
