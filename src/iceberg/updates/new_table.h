#pragma once

#include "base/json.h"

namespace serac {

// The first metadata of the table that a REST create request describes: its schema, and perhaps
// partition-spec, write-order and properties. Fields are numbered afresh, as other servers do.
Json new_table(const Json& request, const std::string& location, std::int64_t time_ms);

// Gives the fields inside `type` the ids after `last_id`, and notes each old id's new one.
void number_fields(Json& type, std::int64_t& last_id, std::map<std::int64_t, std::int64_t>& new_ids);

}  // namespace serac
