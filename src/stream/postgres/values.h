#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>

#include <memory>
#include "iceberg/write/row.h"

namespace serac::stream::postgres {

// What a PostgreSQL type is in Iceberg.
struct ColumnType {
  // Of a built-in type, with its modifier.
  static ValueType of(std::int64_t oid, std::int64_t modifier);

  ValueType value;                                                   // Of an array's elements.
  std::shared_ptr<const std::set<std::string, std::less<>>> labels;  // Of an enum.
  char delimiter = 0;                                                // Between them; set for an array.
};

// Turns the text form of a column's values into cells, by the policy in docs/streams.md.
class CellMaker {
 public:
  // It notes in `warnings` what Iceberg cannot hold as it is.
  CellMaker(std::string column, ColumnType type, std::set<std::string>& warnings, bool is_key = false)
      : column_(std::move(column)), type_(std::move(type)), warnings_(&warnings), is_key_(is_key) {}

  // Throws kRefused for a text that is no value of the type.
  void append(std::string& row, std::string_view text) const;

 private:
  void append_scalar(std::string& row, std::string_view text) const;
  void append_elements(std::string& row, std::string_view text) const;

  std::string column_;
  ColumnType type_;
  std::set<std::string>* warnings_;
  bool is_key_;
};

// What stands in Iceberg for a date or timestamp at either end of time.
std::string infinite_value(const ValueType& type, bool is_future);

}  // namespace serac::stream::postgres
