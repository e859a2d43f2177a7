#pragma once

#include <cstring>
#include <vector>

#include "base/json.h"
#include "iceberg/write/value.h"

namespace serac {

// A row is its cells, one after another: a length in four bytes, and that many bytes of a Value. A
// list's cell holds the cells of its elements.

struct RowColumn {
  std::int64_t id = 0;
  std::string name;
  ValueType type;  // Of a list's elements.
  bool is_required = false;
  std::int64_t element_id = 0;  // Set for a list.

  bool is_list() const { return element_id != 0; }
};

// Throws kRefused for a schema with other than primitive columns and lists of them.
std::vector<RowColumn> row_columns(const Json& schema);

struct Cell {
  static constexpr std::int32_t kNull = -1;
  static constexpr std::int32_t kUnchanged = -2;  // The value is that of the row before the change.

  std::int32_t length = kNull;
  std::string_view encoded;  // With the length.

  bool has_value() const { return length >= 0; }
  std::string_view value() const { return encoded.substr(sizeof(length)); }
};

// Takes the first cell off `cells`.
inline Cell take_cell(std::string_view& cells) {
  Cell cell;
  std::memcpy(&cell.length, cells.data(), sizeof(cell.length));
  cell.encoded = cells.substr(0, sizeof(cell.length) + static_cast<std::size_t>(std::max(cell.length, 0)));
  cells.remove_prefix(cell.encoded.size());
  return cell;
}

inline void split_cells(std::string_view row, std::vector<Cell>& cells) {
  cells.clear();
  while (!row.empty()) cells.push_back(take_cell(row));
}

// For kNull and kUnchanged, or before a value of that length.
inline void append_length(std::string& row, std::int32_t length) {
  row.append(reinterpret_cast<const char*>(&length), sizeof(length));
}

inline void append_cell(std::string& row, std::string_view value) {
  append_length(row, static_cast<std::int32_t>(value.size()));
  row += value;
}

// Appends the cell of whatever `write` appends, or nothing if it returns false.
template <typename Write>
bool write_cell(std::string& row, const Write& write) {
  const std::size_t start = row.size();
  append_length(row, 0);
  if (!write()) {
    row.resize(start);
    return false;
  }
  const auto length = static_cast<std::int32_t>(row.size() - start - sizeof(std::int32_t));
  std::memcpy(&row[start], &length, sizeof(length));
  return true;
}

// In Iceberg's JSON form.
Json cell_json(const RowColumn& column, const Cell& cell);

}  // namespace serac
