#include "avro/record.h"

#include <algorithm>

#include "base/error.h"

namespace serac::avro {
namespace {

[[noreturn]] void fail_missing(FieldKey key) {
  fail(Fault::kDamaged, "Avro field {} is missing or of the wrong type", key.name);
}

// Writes the tag of a union's non-null branch; other types have none.
void write_tag(const Type& type, std::string& out) {
  if (type.kind != Kind::kUnion) return;
  write_long(out, std::ranges::find(type.branches, &type.non_null()) - type.branches.begin());
}

void write_zero(const Type& type, std::string& out) {
  if (type.kind == Kind::kRecord) {
    for (const Field& field : type.fields) write_zero(*field.type, out);
  } else if (type.kind == Kind::kUnion) {
    write_long(out, 0);
    write_zero(*type.branches.at(0), out);
  } else if (type.kind == Kind::kFloat || type.kind == Kind::kDouble) {
    out.append(type.kind == Kind::kFloat ? 4 : 8, '\0');
  } else if (type.kind != Kind::kNull) {
    out.append(type.kind == Kind::kFixed ? type.size : 1, '\0');
  }
}

}  // namespace

Record::Record(const Type& type) {
  std::string zero;
  write_zero(type, zero);
  Decoder decoder(zero);
  read(type, decoder);
  for (std::string_view& field : fields_) field = owned_.emplace_front(field);
}

void Record::read(const Type& type, Decoder& decoder) {
  if (type.kind != Kind::kRecord) fail(Fault::kDamaged, "the Avro data is not made of records");
  type_ = &type;
  owned_.clear();
  fields_.resize(type.fields.size());
  for (std::size_t i = 0; i < fields_.size(); ++i) fields_[i] = decoder.read_encoded(*type.fields[i].type);
}

void Record::write(std::string& out) const {
  for (const std::string_view field : fields_) out += field;
}

std::optional<std::size_t> Record::index_of(FieldKey key) const {
  const std::vector<Field>& fields = type_->fields;
  auto found = key.id == kNoId ? fields.end() : std::ranges::find(fields, key.id, &Field::id);
  if (found == fields.end()) found = std::ranges::find(fields, key.name, &Field::name);
  if (found == fields.end()) return std::nullopt;
  return found - fields.begin();
}

std::size_t Record::require(FieldKey key) const {
  const auto index = index_of(key);
  if (!index) fail_missing(key);
  return *index;
}

std::optional<Record::Value> Record::find(FieldKey key, Kind kind, Kind alike) const {
  const auto index = index_of(key);
  if (!index) return std::nullopt;
  Decoder decoder(fields_[*index]);
  const Type& type = decoder.read_branch(*type_->fields[*index].type);
  if (type.kind == Kind::kNull) return std::nullopt;
  if (type.kind != kind && type.kind != alike) fail_missing(key);
  return Value{type, decoder};
}

std::optional<std::int64_t> Record::optional_integer(FieldKey key) const {
  return find(key, Kind::kLong, Kind::kInt).transform([](Value value) { return value.decoder.read_long(); });
}

std::optional<std::string_view> Record::optional_bytes(FieldKey key) const {
  return find(key, Kind::kString, Kind::kBytes).transform([](Value value) {
    return value.decoder.read_bytes();
  });
}

std::vector<std::int64_t> Record::integers(FieldKey key) const {
  std::vector<std::int64_t> values;
  auto array = find(key, Kind::kArray, Kind::kArray);
  if (!array) return values;
  while (std::int64_t count = array->decoder.read_block_count()) {
    for (; count > 0; --count) {
      const Kind kind = array->decoder.read_branch(*array->type.element).kind;
      if (kind != Kind::kLong && kind != Kind::kInt) fail_missing(key);
      values.push_back(array->decoder.read_long());
    }
  }
  return values;
}

std::vector<Record> Record::records(FieldKey key) const {
  std::vector<Record> values;
  auto array = find(key, Kind::kArray, Kind::kArray);
  if (!array) return values;
  while (std::int64_t count = array->decoder.read_block_count()) {
    for (; count > 0; --count) {
      const std::size_t before = array->decoder.rest().size();
      values.emplace_back(array->decoder.read_branch(*array->type.element), array->decoder);
      // A few bytes can stand for any number of empty records.
      if (array->decoder.rest().size() == before) fail_missing(key);
    }
  }
  return values;
}

std::int64_t Record::integer(FieldKey key) const {
  const auto value = optional_integer(key);
  if (!value) fail_missing(key);
  return *value;
}

std::string_view Record::bytes(FieldKey key) const {
  const auto value = optional_bytes(key);
  if (!value) fail_missing(key);
  return *value;
}

Record Record::record(FieldKey key) const {
  auto value = find(key, Kind::kRecord, Kind::kRecord);
  if (!value) fail_missing(key);
  return {value->type, value->decoder};
}

void Record::set_encoded(FieldKey key, std::string_view value) {
  const std::size_t index = require(key);
  std::string& encoded = owned_.emplace_front();
  write_tag(*type_->fields[index].type, encoded);
  encoded += value;
  fields_[index] = encoded;
}

void Record::set_record(FieldKey key, const Record& value) {
  std::string encoded;
  value.write(encoded);
  set_encoded(key, encoded);
}

const Type& Record::element_type(FieldKey key) const {
  const Type& type = type_->fields[require(key)].type->non_null();
  if (type.kind != Kind::kArray) fail_missing(key);
  return *type.element;
}

void Record::set_integers(FieldKey key, std::span<const std::int64_t> values) {
  std::string items;
  for (const std::int64_t value : values) {
    write_tag(element_type(key), items);
    write_long(items, value);
  }
  set_encoded(key, encode_array(values.size(), items));
}

void Record::set_records(FieldKey key, std::span<const Record> values) {
  std::string items;
  for (const Record& value : values) {
    write_tag(element_type(key), items);
    value.write(items);
  }
  set_encoded(key, encode_array(values.size(), items));
}

}  // namespace serac::avro
