#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>

#include "base/json.h"
#include "stream/postgres/source_table.h"

namespace serac::stream::postgres {

// The log has no DDL, and the catalog is ahead of the log. So a table's record keeps a definition,
// and whatever has become of the table since must be explained by the two alone.

// All that matters of the table as it is, as a definition.
Json define_table(const SourceTable& table);

struct Review {
  std::string reason_to_reload;  // Empty if the rows in Iceberg still hold.
  Json schema;                   // For evolve_table.
  Json definition;               // With each name that a column has had since the last load.
};

// `recorded` and `recorded_schema` are null for a new table. `joined_empty` are the partitions that
// had no rows when they were published.
Review review_table(const SourceTable& table, const Json& recorded, const Json& recorded_schema,
                    const std::set<std::int64_t>& joined_empty);

// Whether the values of one type are those of the other.
bool is_same_type(std::int64_t first_oid, std::int64_t second_oid);

}  // namespace serac::stream::postgres
