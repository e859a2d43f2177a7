#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace serac {

// Here a value is the bytes of Iceberg's single-value serialization, as in a manifest's bounds.
using Value = std::optional<std::string>;

enum class Primitive : std::uint8_t {
  kBoolean,
  kInt,
  kLong,
  kFloat,
  kDouble,
  kDate,
  kTime,
  kTimestamp,
  kTimestampTz,
  kString,
  kUuid,
  kBinary,
  kDecimal
};

struct ValueType {
  Primitive kind = Primitive::kString;
  int precision = 0;
  int scale = 0;

  // By Iceberg's name for it. Empty for a type that serac does not write.
  static std::optional<ValueType> parse(std::string_view name);
  std::string name() const;
  // Of every value; 0 if that varies.
  std::size_t width() const;
  // The bytes that a decimal takes where files give it a fixed length.
  std::size_t decimal_width() const;
  bool is_real() const { return kind == Primitive::kFloat || kind == Primitive::kDouble; }
  // Whether Iceberg lets a column of this type become one of `wider`.
  bool widens_to(const ValueType& wider) const;
  bool operator==(const ValueType&) const = default;
};

__extension__ using Int128 = __int128;

// Of an int, a long, a date or a time of any kind.
std::int64_t integer_of(std::string_view value);
double real_of(std::string_view value);
Int128 unscaled_of(std::string_view decimal);
// In as few bytes as hold it, or in `width`.
std::string decimal_value(Int128 unscaled, std::size_t width = 0);
std::string integer_value(const ValueType& type, std::int64_t number);
// A value that was written before its column was widened to `type`.
std::string widened(const ValueType& type, std::string_view value);

bool is_nan(const ValueType& type, std::string_view value);
bool is_less(const ValueType& type, std::string_view first, std::string_view second);
// As people write it.
std::string value_text(const ValueType& type, std::string_view value);

}  // namespace serac
