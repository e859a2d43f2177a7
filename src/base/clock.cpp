#include "base/clock.h"

#include <array>
#include <ctime>

#include "base/error.h"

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
  if (strptime(text.c_str(), "%Y-%m-%dT%H:%M:%S", &parts) == nullptr) return std::nullopt;
  return timegm(&parts) * 1000;
}

std::string format_duration(double seconds) {
  const auto whole = static_cast<std::int64_t>(seconds);
  if (seconds < 10) return cat("{:.1f}s", seconds);
  if (whole < 60) return cat("{}s", whole);
  if (whole < 3600) return cat("{}m{:02}s", whole / 60, whole % 60);
  return cat("{}h{:02}m", whole / 3600, whole / 60 % 60);
}

}  // namespace serac
