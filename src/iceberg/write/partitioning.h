#pragma once

#include <vector>

#include "base/json.h"
#include "iceberg/write/value.h"

namespace serac {

using Partition = std::vector<Value>;

// A field of a partition spec.
struct PartitionField {
  // Throws kRefused for a transform or type that serac does not know, or that do not go together.
  PartitionField(const Json& field, const Json& source_type);

  Value apply(std::optional<std::string_view> source) const;

  std::int64_t id;
  std::int64_t source_id;
  std::string name;
  ValueType type;  // Of its results.

 private:
  std::string truncate(std::string_view source) const;
  std::int64_t count_periods(std::string_view source) const;

  ValueType source_type_;
  std::string transform_;
  std::int64_t parameter_ = 0;
};

const Json& partition_spec(const Json& metadata, std::int64_t spec_id);
std::vector<PartitionField> partition_fields(const Json& metadata, std::int64_t spec_id);

}  // namespace serac
