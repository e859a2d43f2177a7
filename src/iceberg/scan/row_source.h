#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "avro/binary.h"
#include "iceberg/manifest.h"
#include "iceberg/scan/values.h"

namespace serac {

// What to read from a data or equality delete file.
struct RowRequest {
  std::string path;
  FileFormat format;
  const Json& type;  // A struct. A row is an object with a member for each of its fields.
  FieldMatcher matcher;
  std::function<bool(std::int64_t position)> wants;
  std::function<bool(Json row)> take;  // Returns whether to go on.
};

void read_avro_rows(const Storage& storage, const RowRequest& request);
void read_columnar_rows(const Storage& storage, const RowRequest& request);

// Reads one value that a file stores as `stored`, as Iceberg's `type`.
Json read_avro_value(avro::Decoder& decoder, const avro::Type& stored, const Json& type,
                     FieldMatcher matcher);

}  // namespace serac
