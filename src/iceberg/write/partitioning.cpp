#include "iceberg/write/partitioning.h"

#include <bit>
#include <chrono>

#include "base/bytes.h"
#include "base/error.h"
#include "base/text.h"
#include "iceberg/metadata.h"
#include "iceberg/schema.h"
#include "iceberg/write/literals.h"

namespace serac {
namespace {

// MurmurHash3, x86, 32 bits, with seed 0, as the bucket transform demands.
std::uint32_t murmur3(std::string_view bytes) {
  const auto scramble = [](std::string_view word) {
    return std::rotl(load_little_endian<std::uint32_t>(word) * 0xcc9e2d51U, 15) * 0x1b873593U;
  };
  const auto length = static_cast<std::uint32_t>(bytes.size());
  std::uint32_t hash = 0;
  for (; bytes.size() >= 4; bytes.remove_prefix(4))
    hash = (std::rotl(hash ^ scramble(bytes), 13) * 5) + 0xe6546b64U;
  hash ^= scramble(bytes) ^ length;
  hash = (hash ^ (hash >> 16U)) * 0x85ebca6bU;
  hash = (hash ^ (hash >> 13U)) * 0xc2b2ae35U;
  return hash ^ (hash >> 16U);
}

template <typename Integer>
Integer floor_to(Integer number, std::int64_t step) {
  return number - (((number % step) + step) % step);
}

bool suits(std::string_view transform, const ValueType& type) {
  const bool is_timestamp = type.kind == Primitive::kTimestamp || type.kind == Primitive::kTimestampTz;
  if (transform == "identity" || transform == "void") return true;
  if (transform == "bucket") return type.kind != Primitive::kBoolean && !type.is_real();
  if (transform == "truncate")
    return type.kind == Primitive::kInt || type.kind == Primitive::kLong || type.width() == 0;
  if (transform == "hour") return is_timestamp;
  return (transform == "year" || transform == "month" || transform == "day") &&
         (is_timestamp || type.kind == Primitive::kDate);
}

}  // namespace

PartitionField::PartitionField(const Json& field, const Json& source_type)
    : id(field.optional_integer("field-id").value_or(0)),
      source_id(field.integer("source-id")),
      name(field.string("name")) {
  const Strings parts = split(field.string("transform"), '[');
  transform_ = parts.front();
  parameter_ = parse_integer(split(parts.back(), ']').front()).value_or(0);
  const std::optional<ValueType> parsed = ValueType::parse(source_type.text());
  const bool takes_parameter = transform_ == "bucket" || transform_ == "truncate";
  if (!parsed || !suits(transform_, *parsed) || takes_parameter != (parameter_ > 0))
    fail(Fault::kRefused, "partition field {} cannot be {} of a {}", name, field.string("transform"),
         type_name(source_type));
  source_type_ = *parsed;
  const bool keeps_type = transform_ == "identity" || transform_ == "truncate" || transform_ == "void";
  type = keeps_type ? source_type_ : ValueType{transform_ == "day" ? Primitive::kDate : Primitive::kInt};
}

std::string PartitionField::truncate(std::string_view source) const {
  if (type.kind == Primitive::kDecimal) return decimal_value(floor_to(unscaled_of(source), parameter_));
  if (type.width() > 0)
    return integer_value(type, static_cast<std::int64_t>(floor_to<Int128>(integer_of(source), parameter_)));
  const auto count = static_cast<std::size_t>(parameter_);
  return std::string(type.kind == Primitive::kString ? first_characters(source, count)
                                                     : source.substr(0, count));
}

std::int64_t PartitionField::count_periods(std::string_view source) const {
  const std::int64_t step = source_type_.kind == Primitive::kDate ? 1
                            : transform_ == "hour"                ? kDayMicroseconds / 24
                                                                  : kDayMicroseconds;
  const auto count = static_cast<std::int64_t>(floor_to<Int128>(integer_of(source), step) / step);
  if (transform_ == "hour" || transform_ == "day") return count;
  // The calendar repeats every 400 years, and the library's years end at 32767.
  constexpr std::int64_t kEraDays = 146'097;
  const std::int64_t era_start = floor_to(count, kEraDays);
  const std::chrono::year_month_day date{std::chrono::sys_days(std::chrono::days(count - era_start))};
  const std::int64_t years = (era_start / kEraDays * 400) + static_cast<int>(date.year()) - 1970;
  return transform_ == "year" ? years : (years * 12) + static_cast<unsigned>(date.month()) - 1;
}

Value PartitionField::apply(std::optional<std::string_view> source) const {
  if (!source || transform_ == "void") return std::nullopt;
  if (transform_ == "identity") return std::string(*source);
  if (transform_ == "truncate") return truncate(*source);
  if (transform_ != "bucket") return integer_value(type, count_periods(*source));
  const std::uint32_t hash =
      source_type_.width() == 4 ? murmur3(little_endian(integer_of(*source))) : murmur3(*source);
  return integer_value(type, (hash & 0x7fffffffU) % parameter_);
}

const Json& partition_spec(const Json& metadata, std::int64_t spec_id) {
  for (const Json& spec : metadata["partition-specs"].items()) {
    if (spec.integer("spec-id") == spec_id) return spec;
  }
  fail(Fault::kDamaged, "the table has no partition spec {}", spec_id);
}

std::vector<PartitionField> partition_fields(const Json& metadata, std::int64_t spec_id) {
  std::vector<PartitionField> fields;
  for (const Json& field : partition_spec(metadata, spec_id)["fields"].items()) {
    Json source = find_field({current_schema(metadata)}, field.integer("source-id"));
    if (source.is_null()) source = find_field(schemas_of(metadata), field.integer("source-id"));
    fields.emplace_back(field, source["type"]);
  }
  return fields;
}

}  // namespace serac
