#pragma once

#include <span>
#include <string_view>

namespace serac {

// Script N takes the state from version N to N + 1, on SQLite and PostgreSQL alike. A script that
// has been released never changes.
std::span<const std::string_view> migrations();

// Columns are named so that the name tells.
bool is_number_column(std::string_view column);

}  // namespace serac
