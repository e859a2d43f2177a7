#include "extract/source_table.h"

#include <algorithm>
#include <ranges>

#include "base/hash.h"
#include "iceberg/scan/values.h"
#include "iceberg/write/literals.h"

namespace serac::extract {
namespace {

bool descend(const Json& type, std::int64_t id, std::vector<const Json*>& fields) {
  for (const Json& field : type["fields"].items()) {
    fields.push_back(&field);
    if (field.integer("id") == id || descend(field["type"], id, fields)) return true;
    fields.pop_back();
  }
  return false;
}

rewrite::Column whole_column(const Json& field) {
  rewrite::Column column = column_of(field, field.string("name"));
  for (const Json& child : children_of(field["type"])) column.children.push_back(whole_column(child));
  return column;
}

class SourceFinder {
 public:
  explicit SourceFinder(std::map<std::int64_t, Value> constants) : constants_(std::move(constants)) {}

  void match_fields(std::vector<rewrite::Column>& columns, const std::vector<FileColumn>& stored,
                    const FieldMatcher& ids) const {
    for (rewrite::Column& column : columns) {
      const auto constant = constants_.find(column.id);
      if (column.is_blank || constant != constants_.end()) {
        column.fill = column.is_blank ? std::nullopt : constant->second;
        continue;
      }
      for (std::size_t index = 0; index < stored.size() && !column.source; ++index) {
        if (ids.id_of(stored[index].id, stored[index].name) == column.id) match(column, stored, index, ids);
      }
    }
  }

 private:
  void match(rewrite::Column& column, const std::vector<FileColumn>& siblings, std::size_t index,
             const FieldMatcher& ids) const {
    column.source = index;
    const FileColumn* stored = &siblings[index];
    if (column.kind.empty() || stored->type == "null") return;
    // Avro has a map whose keys are not text as a list of pairs.
    const bool is_pairs = column.kind == "map" && stored->type == "list";
    if (is_pairs) stored = &stored->children.front();
    if (is_pairs ? stored->children.size() != 2 : stored->type != column.kind)
      fail(Fault::kDamaged, "column {} is stored as {}, and is a {}", column.name, stored->type, column.kind);
    if (column.kind == "struct")
      return match_fields(column.children, stored->children, ids.inside(column.id));
    for (std::size_t part = 0; part < column.children.size(); ++part)
      match(column.children[part], stored->children, part, ids.inside(column.id));
  }

  const std::map<std::int64_t, Value> constants_;
};

}  // namespace

rewrite::Column column_of(const Json& field, std::string_view path) {
  const Json& type = field["type"];
  rewrite::Column column{
      .name = field.string("name"), .id = field.integer("id"), .kind = type["type"].text()};
  const Json& given = field["initial-default"];
  if (!type.is_string()) {
    if (!given.is_null())
      fail(Fault::kRefused, "column {} is a {} with a default, which serac cannot fill in; drop it", path,
           column.kind);
    return column;
  }
  const std::string& name = type.string();
  if (name.starts_with("fixed["))
    column.fixed_length =
        static_cast<std::int32_t>(parse_integer(name.substr(6, name.size() - 7)).value_or(0));
  const std::optional<ValueType> parsed = ValueType::parse(column.fixed_length > 0 ? "binary" : name);
  if (!parsed) fail(Fault::kRefused, "column {} is a {}, which serac cannot extract; drop it", path, name);
  column.type = *parsed;
  if (given.is_null()) return column;
  if (parsed->kind == Primitive::kBinary) column.fill = from_hex(given.text());
  if (!column.fill && !append_literal(column.fill.emplace(), *parsed, given.text()))
    fail(Fault::kDamaged, "the default of column {} is no {}", path, name);
  return column;
}

std::vector<Json> children_of(const Json& type) {
  std::vector<Json> children = type["fields"].items();
  for (const char* part : {"element", "key", "value"}) {
    if (type.has(part))
      children.push_back(
          Json::object({{"id", type[format("{}-id", part)]}, {"name", part}, {"type", type[part]}}));
  }
  return children;
}

SourceTable::SourceTable(const Catalog& catalog, const CatalogEntry& entry)
    : metadata(with_lists(entry.metadata)),
      table(metadata),
      storage(catalog.storage().with(entry.vended)),
      identity(fingerprint(table.uuid.empty() ? table.location : table.uuid, 16)),
      name_mapping_(Json::parse_or_null(metadata["properties"]["schema.name-mapping.default"].text())) {}

const Spec& SourceTable::spec(std::int64_t id) const {
  const std::scoped_lock lock(mutex_);
  return specs_.try_emplace(id, metadata, id).first->second;
}

std::vector<const Json*> SourceTable::fields_to(std::int64_t id) const {
  std::vector<const Json*> fields;
  descend(schema(), id, fields);
  for (const Json& earlier : metadata["schemas"].items() | std::views::reverse) {
    if (fields.empty()) descend(earlier, id, fields);
  }
  return fields;
}

std::optional<FilterColumn> SourceTable::find_column(std::int64_t id) const {
  const std::vector<const Json*> fields = fields_to(id);
  if (fields.empty()) return std::nullopt;
  const rewrite::Column column = column_of(*fields.back(), fields.back()->string("name"));
  return FilterColumn{id, column.kind.empty() ? std::optional(column.type) : std::nullopt, fields.size() > 1};
}

rewrite::Column SourceTable::path_to(std::int64_t id) const {
  const std::vector<const Json*> fields = fields_to(id);
  if (fields.empty())
    fail(Fault::kRefused, "rows are deleted by column {}, which no schema has any more", id);
  const Json& last = *fields.back();
  rewrite::Column column =
      last["type"].has("fields") ? column_of(last, last.string("name")) : whole_column(last);
  for (const Json* field : fields | std::views::reverse | std::views::drop(1)) {
    rewrite::Column parent = column_of(*field, field->string("name"));
    parent.children.push_back(std::move(column));
    column = std::move(parent);
  }
  return column;
}

Footer SourceTable::read_footer(const DataFile& file) const {
  const Store& store = storage.at(file.path);
  Footer footer = file.format == FileFormat::kAvro ? rewrite::read_avro_footer(store, file.path, file.size)
                                                   : serac::read_footer(store, file.path, file.size);
  if (footer.format == FileFormat::kOther)
    fail(Fault::kDamaged, "{}: it is not Parquet, ORC or Avro", file.path);
  return footer;
}

rewrite::Input SourceTable::input_of(const DataFile& file, const Footer& footer,
                                     std::vector<rewrite::Column> columns) const {
  if (name_mapping_.is_null() &&
      std::ranges::none_of(footer.columns, [](const FileColumn& column) { return column.id.has_value(); }))
    fail(Fault::kRefused, "{}: its columns have no ids, and the table has no name mapping", file.path);
  std::map<std::int64_t, Value> constants;
  const Spec& layout = spec(file.spec_id);
  for (const auto& [field, transform, value] :
       std::views::zip(layout.fields, layout.transforms, file.partition)) {
    if (transform == "identity" && file.content == FileContent::kData) constants[field.source_id] = value;
  }
  while_reading(file.path, [&] {
    SourceFinder(std::move(constants)).match_fields(columns, footer.columns, FieldMatcher(name_mapping_));
  });
  return {&storage.at(file.path), file.path, file.size, footer.format, std::move(columns)};
}

}  // namespace serac::extract
