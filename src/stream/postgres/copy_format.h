#pragma once

#include <span>
#include <string>
#include <string_view>

#include "stream/postgres/source_table.h"

namespace serac::stream::postgres {

// The two forms in which COPY sends a row. Each parser makes `row` the cells of one.

void parse_copy_line(std::string_view line, std::span<const CellMaker> makers, std::string& row);

// The first tuple has the header before it. False for the trailer. Throws kDamaged.
bool parse_copy_tuple(std::string_view tuple, bool is_first, std::span<const SourceColumn* const> columns,
                      std::span<const CellMaker> makers, std::string& row);

}  // namespace serac::stream::postgres
