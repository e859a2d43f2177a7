#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "base/properties.h"
#include "base/text.h"

namespace serac {

// Any value of Thrift's binary protocol. Unlike generated classes it keeps the fields that it does
// not know, so altering a table loses nothing that a newer metastore stores with it.
class Thrift {
 public:
  using Field = std::pair<std::int16_t, Thrift>;
  // Returns exactly that many bytes.
  using Input = std::function<std::string(std::size_t)>;

  Thrift();
  Thrift(const Thrift&);
  Thrift(Thrift&&) noexcept;
  Thrift& operator=(const Thrift&);
  Thrift& operator=(Thrift&&) noexcept;
  ~Thrift();

  Thrift(std::string text);
  Thrift(const char* text) : Thrift(std::string(text)) {}
  Thrift(const Strings& texts);
  Thrift(const Properties& properties);
  static Thrift boolean(bool value) { return {Type::kBool, value ? 1 : 0}; }
  static Thrift i16(std::int64_t value) { return {Type::kI16, value}; }
  static Thrift i32(std::int64_t value) { return {Type::kI32, value}; }
  static Thrift i64(std::int64_t value) { return {Type::kI64, value}; }
  // Fields that are not set are left out.
  static Thrift record(std::initializer_list<Field> fields = {});
  // An empty list is one of records.
  static Thrift list(std::vector<Thrift> items = {});

  // What is not set reads as zero or empty.
  bool is_set() const { return type_ != Type::kStop; }
  std::int64_t integer() const { return number_; }
  const std::string& text() const { return text_; }
  const std::vector<Thrift>& items() const { return items_; }
  Strings texts() const;
  Properties properties() const;
  const Thrift& operator[](std::int16_t id) const;
  // The id of a record's first field.
  std::int16_t first_id() const { return ids_.empty() ? std::int16_t{0} : ids_.front(); }
  void set(std::int16_t id, Thrift value);

  void write(std::string& out) const;
  // Throws kFailed for what is not Thrift.
  static Thrift read_record(const Input& input) { return read(Type::kRecord, input, 0); }

 private:
  enum class Type : std::uint8_t {
    kStop = 0,
    kBool = 2,
    kByte = 3,
    kDouble = 4,
    kI16 = 6,
    kI32 = 8,
    kI64 = 10,
    kString = 11,
    kRecord = 12,
    kMap = 13,
    kSet = 14,
    kList = 15,
  };

  Thrift(Type type, std::int64_t number);
  static Thrift read(Type type, const Input& input, int depth);
  static std::size_t width_of(Type type);

  Type type_ = Type::kStop;
  Type key_type_ = Type::kStop;
  Type item_type_ = Type::kStop;
  std::int64_t number_ = 0;
  std::string text_;
  std::vector<Thrift> items_;  // A record's fields; a map's keys and values in turn.
  std::vector<std::int16_t> ids_;
};

}  // namespace serac
