#include "avro/binary.h"

#include "base/error.h"

namespace serac::avro {
namespace {

[[noreturn]] void fail_short() { fail(Fault::kDamaged, "the Avro data is cut short or damaged"); }

}  // namespace

std::int64_t Decoder::read_long_varint() {
  std::uint64_t zigzag = 0;
  for (std::size_t i = 0; i < rest_.size() && i < 10; ++i) {
    const auto byte = static_cast<std::uint8_t>(rest_[i]);
    zigzag |= static_cast<std::uint64_t>(byte & 0x7f) << (7 * i);
    if (byte < 0x80) {
      rest_.remove_prefix(i + 1);
      return static_cast<std::int64_t>((zigzag >> 1) ^ (0 - (zigzag & 1)));
    }
  }
  fail_short();
}

std::string_view Decoder::read_fixed(std::size_t size) {
  if (size > rest_.size()) fail_short();
  const std::string_view bytes = rest_.substr(0, size);
  rest_.remove_prefix(size);
  return bytes;
}

std::int64_t Decoder::read_block_count() {
  const std::int64_t count = read_long();
  // Items can be empty, so the bytes left give no exact limit.
  const auto limit = static_cast<std::int64_t>(rest_.size()) + 65536;
  if (count > limit || count < -limit) fail_short();
  if (count >= 0) return count;
  read_long();  // The block's size in bytes.
  return -count;
}

const Type& Decoder::read_branch(const Type& type) {
  if (type.kind != Kind::kUnion) return type.non_null();
  const auto branch = static_cast<std::size_t>(read_long());
  if (branch >= type.branches.size()) fail_short();
  return *type.branches[branch];
}

std::string_view Decoder::read_encoded(const Type& type) {
  const std::string_view start = rest_;
  skip(type);
  return start.substr(0, start.size() - rest_.size());
}

void Decoder::skip(const Type& type) {
  switch (type.kind) {
    case Kind::kNull:
      break;
    case Kind::kBoolean:
      read_fixed(1);
      break;
    case Kind::kInt:
    case Kind::kLong:
    case Kind::kEnum:
      read_long();
      break;
    case Kind::kFloat:
      read_fixed(4);
      break;
    case Kind::kDouble:
      read_fixed(8);
      break;
    case Kind::kBytes:
    case Kind::kString:
      read_bytes();
      break;
    case Kind::kFixed:
      read_fixed(type.size);
      break;
    case Kind::kArray:
    case Kind::kMap:
      for (std::int64_t left = read_block_count(); left > 0;
           left = left > 1 ? left - 1 : read_block_count()) {
        const std::size_t before = rest_.size();
        if (type.kind == Kind::kMap) read_bytes();
        skip(*type.element);
        if (rest_.size() == before) left = 1;  // The block's other items are empty too.
      }
      break;
    case Kind::kUnion:
      skip(read_branch(type));
      break;
    case Kind::kRecord:
      for (const Field& field : type.fields) skip(*field.type);
      break;
  }
}

void write_long(std::string& out, std::int64_t value) {
  std::uint64_t zigzag = (static_cast<std::uint64_t>(value) << 1) ^ static_cast<std::uint64_t>(value >> 63);
  for (; zigzag >= 0x80; zigzag >>= 7) out += static_cast<char>(zigzag | 0x80);
  out += static_cast<char>(zigzag);
}

void write_bytes(std::string& out, std::string_view bytes) {
  write_long(out, static_cast<std::int64_t>(bytes.size()));
  out += bytes;
}

std::string encode_long(std::int64_t value) {
  std::string out;
  write_long(out, value);
  return out;
}

std::string encode_bytes(std::string_view bytes) {
  std::string out;
  write_bytes(out, bytes);
  return out;
}

std::string encode_array(std::size_t count, std::string_view items) {
  std::string out;
  if (count > 0) write_long(out, static_cast<std::int64_t>(count));
  out += items;
  write_long(out, 0);
  return out;
}

}  // namespace serac::avro
