#include "iceberg/write/row.h"

#include "base/error.h"
#include "iceberg/schema.h"

namespace serac {

std::vector<RowColumn> row_columns(const Json& schema) {
  std::vector<RowColumn> columns;
  for (const Json& field : schema["fields"].items()) {
    const Json& type = field["type"];
    const std::optional<ValueType> primitive =
        ValueType::parse((type.has("element") ? type["element"] : type).text());
    if (!primitive)
      fail(Fault::kRefused, "serac cannot write column {}, a {}", field.string("name"), type_name(type));
    columns.push_back({field.optional_integer("id").value_or(0), field.string("name"), *primitive,
                       field["required"] == Json(true),
                       type.has("element") ? type.optional_integer("element-id").value_or(-1) : 0});
  }
  return columns;
}

Json cell_json(const RowColumn& column, const Cell& cell) {
  if (!cell.has_value()) return {};
  if (column.is_list()) {
    Json items = Json::array();
    for (std::string_view cells = cell.value(); !cells.empty();)
      items.push_back(cell_json({.type = column.type}, take_cell(cells)));
    return items;
  }
  std::string text = value_text(column.type, cell.value());
  if (column.type.kind == Primitive::kBoolean) return text == "true";
  const bool is_number = column.type.kind == Primitive::kInt || column.type.kind == Primitive::kLong ||
                         (column.type.is_real() && !text.contains('I') && text != "NaN");
  return is_number ? Json::number(std::move(text)) : Json(std::move(text));
}

}  // namespace serac
