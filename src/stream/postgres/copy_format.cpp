#include "stream/postgres/copy_format.h"

#include <algorithm>
#include <utility>

#include "base/bytes.h"
#include "base/error.h"
#include "stream/postgres/binary_values.h"

namespace serac::stream::postgres {
namespace {

constexpr std::size_t kHeaderBytes = 19;

// COPY writes no other escapes than these, and a doubled backslash.
void unescape(std::string_view field, std::string& text) {
  constexpr std::string_view kLetters = "bfnrtv";
  constexpr std::string_view kMeanings = "\b\f\n\r\t\v";
  text.clear();
  for (std::size_t at = field.find('\\'); at != std::string_view::npos && at + 1 < field.size();
       at = field.find('\\')) {
    const std::size_t known = kLetters.find(field[at + 1]);
    text += field.substr(0, at);
    text += known == std::string_view::npos ? field[at + 1] : kMeanings[known];
    field.remove_prefix(at + 2);
  }
  text += field;
}

}  // namespace

void parse_copy_line(std::string_view line, std::span<const CellMaker> makers, std::string& row) {
  line.remove_suffix(line.ends_with('\n') ? 1 : 0);
  const bool has_escapes = line.contains('\\');
  std::string text;
  row.clear();
  for (const CellMaker& maker : makers) {
    const std::string_view field = line.substr(0, line.find('\t'));
    line.remove_prefix(std::min(field.size() + 1, line.size()));
    if (!has_escapes || !field.contains('\\')) {
      maker.append(row, field);
    } else if (field == "\\N") {
      append_length(row, Cell::kNull);
    } else {
      unescape(field, text);
      maker.append(row, text);
    }
  }
}

bool parse_copy_tuple(std::string_view tuple, bool is_first, std::span<const SourceColumn* const> columns,
                      std::span<const CellMaker> makers, std::string& row) {
  const auto take = [&](std::size_t count) {
    if (count > tuple.size()) fail(Fault::kDamaged, "COPY has sent a row that is cut short");
    return std::exchange(tuple, tuple.substr(count)).substr(0, count);
  };
  if (is_first) take(kHeaderBytes);
  if (load_big_endian<std::int16_t>(take(2)) < 0) return false;
  row.clear();
  for (std::size_t index = 0; index < columns.size(); ++index) {
    const auto length = load_big_endian<std::int32_t>(take(4));
    length < 0 ? append_length(row, Cell::kNull)
               : append_binary(row, *columns[index], makers[index], take(static_cast<std::size_t>(length)));
  }
  return true;
}

}  // namespace serac::stream::postgres
