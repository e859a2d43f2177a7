#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/json.h"

namespace serac {

// Values in Iceberg's JSON form, from the forms in which files store them. `type` is Iceberg's name
// for a primitive type.

// Also for dates, times and timestamps, which come in days and in 1/`per_second` seconds.
Json value_of_integer(std::int64_t number, std::string_view type, std::int64_t per_second);
Json value_of_real(double number, std::string_view type);
// Also for UUIDs, and for decimals in big-endian two's complement.
Json value_of_bytes(std::string_view bytes, std::string_view type);

// What a column is in a file: its id there, or else the id that the name mapping gives its name.
class FieldMatcher {
 public:
  // `mapping` is the table's name mapping at this level, and must outlive the matcher.
  explicit FieldMatcher(const Json& mapping) : mapping_(&mapping) {}

  std::int64_t id_of(std::optional<int> id_in_file, std::string_view name) const;
  // For what lies inside the field with that id.
  FieldMatcher inside(std::int64_t id) const;

 private:
  const Json* mapping_;
};

// What a row has for a field that its file lacks.
Json default_of(const Json& field);

}  // namespace serac
