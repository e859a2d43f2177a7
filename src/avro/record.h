#pragma once

#include <cstdint>
#include <forward_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "avro/binary.h"
#include "avro/schema.h"

namespace serac::avro {

// Finds a field by Iceberg's id or, since some writers give none or a wrong one, by name.
struct FieldKey {
  int id;
  std::string_view name;
};

// A record split into its fields, each still encoded. What is not set is written back byte for
// byte. It points into the bytes and the schema that it was read from.
class Record {
 public:
  Record() = default;
  // With every field null, zero or empty.
  explicit Record(const Type& type);
  Record(const Type& type, Decoder& decoder) { read(type, decoder); }
  Record(Record&&) = default;
  Record& operator=(Record&&) = default;

  void read(const Type& type, Decoder& decoder);
  void write(std::string& out) const;

  const Type& type() const { return *type_; }
  std::optional<std::size_t> index_of(FieldKey key) const;
  std::string_view encoded(std::size_t index) const { return fields_[index]; }

  // Empty when the field is null or not declared.
  std::optional<std::int64_t> optional_integer(FieldKey key) const;
  std::optional<std::string_view> optional_bytes(FieldKey key) const;
  std::vector<std::int64_t> integers(FieldKey key) const;
  std::vector<Record> records(FieldKey key) const;

  // These throw kDamaged instead.
  std::int64_t integer(FieldKey key) const;
  std::string_view bytes(FieldKey key) const;
  Record record(FieldKey key) const;

  void set_integer(FieldKey key, std::int64_t value) { set_encoded(key, encode_long(value)); }
  void set_bytes(FieldKey key, std::string_view value) { set_encoded(key, encode_bytes(value)); }
  void set_record(FieldKey key, const Record& value);
  void set_integers(FieldKey key, std::span<const std::int64_t> values);
  void set_records(FieldKey key, std::span<const Record> values);

 private:
  struct Value {
    const Type& type;
    Decoder decoder;
  };

  std::size_t require(FieldKey key) const;
  const Type& element_type(FieldKey key) const;
  std::optional<Value> find(FieldKey key, Kind kind, Kind alike) const;
  void set_encoded(FieldKey key, std::string_view value);

  const Type* type_ = nullptr;
  std::vector<std::string_view> fields_;
  std::forward_list<std::string> owned_;
};

}  // namespace serac::avro
