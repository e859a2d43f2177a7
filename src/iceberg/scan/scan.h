#pragma once

#include <cstddef>
#include <vector>

#include "base/json.h"
#include "storage/storage.h"

namespace serac {

// Up to `limit` rows of the current snapshot, with every kind of delete applied. A row is an array
// in the order of the current schema, with values in Iceberg's JSON form, except that structs are
// keyed by name and maps are objects.
std::vector<Json> read_first_rows(const Json& metadata, const Storage& storage, std::size_t limit);

}  // namespace serac
