#pragma once

#include <string>
#include <string_view>

#include "stream/postgres/source_table.h"

namespace serac::stream::postgres {

// The binary form of the common types, which costs both sides less than their text.

bool has_binary_form(const SourceColumn& column);

// Gives the same cell as `maker` does for the value's text. Throws kDamaged.
void append_binary(std::string& row, const SourceColumn& column, const CellMaker& maker,
                   std::string_view bytes);

}  // namespace serac::stream::postgres
