#pragma once

#include <string>

#include "base/json.h"

namespace serac {

// An Iceberg type as Hive and Glue write it, for display: engines go by the metadata file.
std::string hive_type_name(const Json& type);

}  // namespace serac
