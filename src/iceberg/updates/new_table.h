#pragma once

#include "base/json.h"

namespace serac {

// The first metadata of the table that a REST create request describes: its schema, and perhaps
// partition-spec, write-order and properties. Fields are numbered afresh, as other servers do.
Json new_table(const Json& request, const std::string& location, std::int64_t time_ms);

}  // namespace serac
