#pragma once

#include <string>
#include <string_view>

#include "stream/postgres/source_table.h"
#include "stream/sink/shape.h"

namespace serac::stream::postgres {

// Completes a row whose unchanged values Iceberg lacks, from the table as it is now. Throws kDamaged
// if that row has changed again, since its values may then be another row's.
std::string restore_row(Connection& connection, const SourceTable& table, const Shape& shape,
                        std::string_view partial_row);

}  // namespace serac::stream::postgres
