#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "base/text.h"

namespace serac {

struct SimpleColumn {
  int field_id;
  std::string name;
  std::variant<std::vector<std::int64_t>, Strings> values;
};

// A Parquet file of required long and string columns, all of one length.
std::string write_simple_parquet(const std::vector<SimpleColumn>& columns);

}  // namespace serac
