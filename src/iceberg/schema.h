#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "base/json.h"

namespace serac {

// Every field of a schema by id, nested ones under names like "address.city" and "tags.element".
std::map<std::int64_t, std::string> column_names(const Json& schema);

// "long", "list<string>", "struct<x: int>".
std::string type_name(const Json& type);

}  // namespace serac
