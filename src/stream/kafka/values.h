#pragma once

#include <optional>
#include <set>
#include <string>

#include "base/json.h"
#include "iceberg/write/row.h"

namespace serac::stream::kafka {

// `field` is Kafka Connect's description of a value, or null in a topic without schemas.

struct FieldType {
  ValueType value;  // Of a list's elements.
  bool is_list = false;
};

// Empty if neither tells.
std::optional<FieldType> type_of(const Json& field, const Json& value);

// Throws kRefused for a value that the column cannot hold.
void append_value(std::string& row, const RowColumn& column, const Json& field, const Json& value,
                  std::set<std::string>& warnings);

}  // namespace serac::stream::kafka
