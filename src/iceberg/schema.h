#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "base/json.h"

namespace serac {

// Every field of a schema by id, nested ones under names like "address.city" and "tags.element".
std::map<std::int64_t, std::string> column_names(const Json& schema);

// The struct field with that id, as the last schema that has it gives it. Null if none does.
Json find_field(const std::vector<Json>& schemas, std::int64_t id);

// The fields of a schema, spec or sort order, without the differences in how writers word them.
Json comparable_fields(const Json& definition);

// "long", "list<string>", "struct<x: int>".
std::string type_name(const Json& type);

}  // namespace serac
