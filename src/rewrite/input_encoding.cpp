#include "rewrite/input_encoding.h"

#include <tuple>

#include "avro/binary.h"
#include "base/compression.h"
#include "base/text.h"

namespace serac::rewrite {
namespace {

template <typename Value, typename Plain>
concept MaybeConst = std::same_as<const Value, const Plain>;

// Each binds all members, so that a new one does not compile until it is listed. Raise the version of
// shards with it.
auto members(MaybeConst<ValueType> auto& type) {
  auto& [kind, precision, scale] = type;
  return std::tie(kind, precision, scale);
}

auto members(MaybeConst<TimeConversion> auto& time) {
  auto& [clock, is_julian, has_old_zone_rules, writer, reader] = time;
  return std::tie(clock, is_julian, has_old_zone_rules, writer, reader);
}

auto members(MaybeConst<Column> auto& column) {
  auto& [name, id, kind, type, children, source, constant, fill, fixed_length, is_blank, hash_key, bits,
         max_length, drops_padding, cuts_fractions, time] = column;
  return std::tie(name, id, kind, type, children, source, constant, fill, fixed_length, is_blank, hash_key,
                  bits, max_length, drops_padding, cuts_fractions, time);
}

auto members(MaybeConst<TextFormat> auto& text) {
  auto& [separators, escape, null_text, header_lines, footer_lines, last_takes_rest, has_base64, columns,
         encoding] = text;
  return std::tie(separators, escape, null_text, header_lines, footer_lines, last_takes_rest, has_base64,
                  columns, encoding);
}

auto members(MaybeConst<ValidWrites> auto& writes) {
  auto& [highest, invalid] = writes;
  return std::tie(highest, invalid);
}

auto members(MaybeConst<Input> auto& input) {
  auto& [store, path, size, file_format, columns, text, events, reads_nanoseconds, chosen] = input;
  return std::tie(path, size, file_format, columns, text, events, reads_nanoseconds, chosen);
}

template <typename Value>
concept Number = std::integral<Value> || std::is_enum_v<Value>;

struct InputWriter {
  template <typename Value>
  void put(const Value& value) {
    if constexpr (Number<Value>) {
      avro::write_long(bytes, static_cast<std::int64_t>(value));
    } else if constexpr (std::same_as<Value, std::string>) {
      avro::write_bytes(bytes, value);
    } else if constexpr (std::same_as<Value, Zone>) {
      put(value.name());
    } else if constexpr (requires { value.has_value(); }) {
      put(value.has_value());
      if (value) put(*value);
    } else if constexpr (std::ranges::range<Value>) {
      put(value.size());
      for (const auto& item : value) put(item);
    } else {
      std::apply([&](const auto&... member) { (put(member), ...); }, members(value));
    }
  }

  std::string bytes;
};

struct InputReader {
  template <typename Value>
  Value take() {
    if constexpr (Number<Value>) {
      return static_cast<Value>(decoder.read_long());
    } else if constexpr (std::same_as<Value, std::string>) {
      return std::string(decoder.read_bytes());
    } else if constexpr (std::same_as<Value, Zone>) {
      return Zone(take<std::string>());
    } else {
      Value value;
      if constexpr (requires { value.has_value(); }) {
        if (take<bool>()) value = take<typename Value::value_type>();
      } else if constexpr (std::ranges::range<Value>) {
        for (auto left = take<std::size_t>(); left > 0; --left)
          value.insert(value.end(), take<typename Value::value_type>());
      } else {
        std::apply([&]<typename... Member>(Member&... member) { ((member = take<Member>()), ...); },
                   members(value));
      }
      return value;
    }
  }

  avro::Decoder decoder;
};

}  // namespace

std::string encode_input(const Input& input) {
  InputWriter writer;
  writer.put(input);
  return to_base64(compress(Codec::kZstd, writer.bytes));
}

Input decode_input(std::string_view text, const Storage& source) {
  const std::string bytes = decompress(Codec::kZstd, from_base64(text));
  auto input = InputReader{avro::Decoder(bytes)}.take<Input>();
  input.store = &source.at(input.path);
  return input;
}

}  // namespace serac::rewrite
