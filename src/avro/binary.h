#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "avro/schema.h"

namespace serac::avro {

// Reads Avro's binary encoding from bytes that it does not own. Throws kDamaged past their end.
class Decoder {
 public:
  explicit Decoder(std::string_view bytes) : rest_(bytes) {}

  std::string_view rest() const { return rest_; }

  std::int64_t read_long() {
    // Most are tags, counts and lengths of one byte.
    if (rest_.empty() || (rest_.front() & 0x80) != 0) return read_long_varint();
    const auto zigzag = static_cast<std::uint8_t>(rest_.front());
    rest_.remove_prefix(1);
    return (zigzag >> 1) ^ -(zigzag & 1);
  }
  std::string_view read_fixed(std::size_t size);
  std::string_view read_bytes() { return read_fixed(static_cast<std::size_t>(read_long())); }
  // The number of items in the next block of an array or map; 0 ends it.
  std::int64_t read_block_count();
  // Reads a union's tag and returns its branch. Any other type is returned as it is.
  const Type& read_branch(const Type& type);
  // Passes over one value and returns its encoding.
  std::string_view read_encoded(const Type& type);

 private:
  std::int64_t read_long_varint();
  void skip(const Type& type);

  std::string_view rest_;
};

void write_long(std::string& out, std::int64_t value);
void write_bytes(std::string& out, std::string_view bytes);

std::string encode_long(std::int64_t value);
std::string encode_bytes(std::string_view bytes);
// `items` are the encodings of `count` items, one after another.
std::string encode_array(std::size_t count, std::string_view items);

}  // namespace serac::avro
