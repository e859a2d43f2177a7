#pragma once

#include "base/error.h"
#include "catalog/hive/hive_tables.h"

namespace serac {

// Thrown for what serac does not migrate, as opposed to what has gone wrong.
class NotCarried : public Error {
 public:
  explicit NotCarried(const std::string& reason) : Error(Fault::kRefused, reason) {}
};

// Both throw NotCarried.
void assess_table(const HiveTable& table);
void assess_format(const HiveFolder& folder);

bool is_transactional(const HiveTable& table);
// Whether the table tells Hive to find a file's columns by their position, and not by their names.
bool reads_by_position(const HiveTable& table);

// The columns and then the partition keys, all optional and without ids. Throws NotCarried.
Json iceberg_schema(const HiveTable& table);

// The comment and, if `all`, the parameters that are the user's own.
Properties carried_properties(const HiveTable& table, bool all);

}  // namespace serac
