#pragma once

#include "iceberg/write/value.h"

namespace serac {

// Appends the value that `text` spells in SQL's usual way: ISO dates and times, with " BC" or a
// zone's offset where they apply, and t or true. A binary is taken as it is. False, with `out`
// unchanged, if it is no value of the type.
bool append_literal(std::string& out, const ValueType& type, std::string_view text);

// The last and the first day of the years 1 to 9999, and the microseconds of a day.
constexpr std::int64_t kLastDay = 2'932'896;
constexpr std::int64_t kFirstDay = -719'162;
constexpr std::int64_t kDayMicroseconds = 86'400'000'000;

}  // namespace serac
