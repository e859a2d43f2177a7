#pragma once

#include <cstdint>
#include <string_view>

#include "base/json.h"

namespace serac {

enum class Severity : std::uint8_t { kInfo, kWarning, kError };

// One JSON object on one line of standard error, with the time, the severity and `fields`.
void log(Severity severity, std::string_view message, std::initializer_list<Json::Member> fields = {});

}  // namespace serac
