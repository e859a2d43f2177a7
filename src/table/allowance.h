#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "config/config.h"

namespace serac {

// Why the limits forbid work at that time, or nothing if they allow it.
std::string reason_to_pause(const Limits& limits, std::int64_t time_ms, std::uint64_t bytes_today);

// Runs `work` while the limits allow it. When they cease to, it is stopped, and later run anew.
// `paused` gets the reason each time that it changes, and an empty one when work goes on.
void run_within_limits(const Limits& limits, const std::function<std::uint64_t()>& bytes_today,
                       const std::function<void(const std::string&)>& paused,
                       const std::function<void()>& work);

}  // namespace serac
