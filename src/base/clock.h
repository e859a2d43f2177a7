#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace serac {

constexpr std::int64_t kMinuteMs = 60'000;
constexpr std::int64_t kHourMs = 60 * kMinuteMs;
constexpr std::int64_t kDayMs = 24 * kHourMs;

// Milliseconds since 1970.
std::int64_t now_ms();
// Seconds since an arbitrary moment; never goes back.
double steady_seconds();

// In UTC, with a strftime pattern.
std::string format_time(std::int64_t time_ms, const char* pattern = "%Y-%m-%d %H:%M:%S UTC");
// Reads "2026-01-31T12:00:00Z" or "2026-01-31T14:00:00.250+02:00". The zone must be there.
std::optional<std::int64_t> parse_utc_time(const std::string& text);
// Reads "90s", "15m", "24h" or "30d", as milliseconds.
std::optional<std::int64_t> parse_duration(std::string_view text);
// "0.4s", "12s", "3m05s", "2h10m".
std::string format_duration(double seconds);

}  // namespace serac
