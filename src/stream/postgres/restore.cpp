#include "stream/postgres/restore.h"

#include "base/error.h"
#include "stream/postgres/snapshot.h"

namespace serac::stream::postgres {

std::string restore_row(Connection& connection, const SourceTable& table, const Shape& shape,
                        std::string_view partial_row) {
  const std::string key = shape.key_of(partial_row);
  Strings conditions;
  for (std::string_view cells = key; const RowColumn& column : shape.key_columns()) {
    const Cell cell = take_cell(cells);
    const std::string text = column.type.kind == Primitive::kBinary ? "\\x" + to_hex(cell.value())
                                                                    : cell_json(column, cell).text();
    conditions.push_back(column.is_list() ? "false" : cat("{} = {}", identifier(column.name), literal(text)));
  }
  std::set<std::string> warnings;
  std::string found;
  for (const Leaf& leaf : table.leaves) {
    copy_rows(connection, cat("{} WHERE {}", table.select_from(leaf), join(conditions, " AND ")),
              table.cell_makers(warnings), [&](std::string_view row) {
                if (filled_from(partial_row, row) == row) found = row;
              });
  }
  if (found.empty())
    fail(Fault::kDamaged, "it lacks the row with {}, whose large values the log does not have",
         shape.describe_key(key));
  return found;
}

}  // namespace serac::stream::postgres
