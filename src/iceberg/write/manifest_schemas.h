#pragma once

#include "iceberg/write/partitioning.h"

namespace serac {

// Avro schemas, as JSON text. Both have the fields of format 3, which readers of format 2 pass over.
std::string manifest_schema(const std::vector<PartitionField>& partition);
const std::string& manifest_list_schema();

}  // namespace serac
