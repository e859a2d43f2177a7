#include "migrate/column_matcher.h"

#include <algorithm>
#include <ranges>

#include "iceberg/schema.h"
#include "migrate/assessment.h"

namespace serac {
namespace {

constexpr std::size_t kMostWarnings = 20;

bool has_any_id(const std::vector<FileColumn>& columns) {
  return std::ranges::any_of(
      columns, [](const FileColumn& column) { return column.id || has_any_id(column.children); });
}

bool lacks_any_id(const std::vector<FileColumn>& columns) {
  return std::ranges::any_of(
      columns, [](const FileColumn& column) { return !column.id || lacks_any_id(column.children); });
}

void refuse_unreadable(const Footer& footer) {
  if (footer.format == FileFormat::kOther) throw NotCarried("its file format is neither Parquet nor ORC");
  if (footer.predates_column_names)
    throw NotCarried("it is ORC from Hive before 2.0, which stores no column names");
  const auto names =
      footer.columns | std::views::transform([](const FileColumn& column) { return to_lower(column.name); });
  if (std::ranges::contains(names, "originaltransaction") && std::ranges::contains(names, "row"))
    throw NotCarried("it belongs to a full ACID table");
  if (has_any_id(footer.columns) && lacks_any_id(footer.columns))
    throw NotCarried("some of its columns have field ids, so readers would pass over the others");
}

bool is_readable_as(const FileColumn& stored, FileFormat format, const ValueType& wanted) {
  const std::optional<ValueType> type = ValueType::parse(stored.type);
  if (!type) return false;
  // Parquet's writers often leave out whether bytes are text, and whether a time has a zone.
  if (format == FileFormat::kParquet && type->kind == Primitive::kTimestamp)
    return wanted.kind == Primitive::kTimestamp || wanted.kind == Primitive::kTimestampTz;
  if (format == FileFormat::kParquet && type->kind == Primitive::kBinary && wanted.kind == Primitive::kString)
    return true;
  return stored.is_narrow ? *type == wanted : type->widens_to(wanted);
}

}  // namespace

ColumnMatcher::ColumnMatcher(Json schema, const HiveTable& table)
    : schema_(std::move(schema)), is_positional_(reads_by_position(table)) {
  for (const HiveColumn& key : table.partition_keys) {
    partition_keys_.insert(to_lower(key.name));
    schema_.edit("fields").items().pop_back();
  }
}

void ColumnMatcher::refuse_other_positions(const Footer& footer) const {
  for (const auto& [field, column] : std::views::zip(schema_["fields"].items(), footer.columns)) {
    if (to_lower(column.name) == field.string("name")) continue;
    fail(Fault::kRefused,
         "Hive reads its column {} as {}, by position, and Iceberg would not; rewrite the old files in Hive",
         column.name, field.string("name"));
  }
}

void ColumnMatcher::match_column(const Json& type, std::int64_t id, const FileColumn& stored,
                                 std::vector<ColumnMetrics>& metrics) {
  if (stored.id && *stored.id != id)
    throw NotCarried(
        cat("column {} has field id {} there, and would have {} in the table", stored.name, *stored.id, id));
  const std::optional<ValueType> primitive = ValueType::parse(type.text());
  if (primitive ? !is_readable_as(stored, format_, *primitive) : stored.type != type.string("type")) {
    fail(Fault::kRefused,
         "column {} is stored as {}{}, which Iceberg would misread as the table's {}; rewrite the old files "
         "in Hive, or undo the type change",
         column_names(schema_).at(id), stored.is_narrow ? "a small " : "", stored.type, type_name(type));
  }
  if (type.has("fields")) return match_fields(type, stored.children, metrics);
  for (std::size_t index = 0; const char* part : {"element", "key", "value"}) {
    if (type.has(part))
      match_column(type[part], type.integer(cat("{}-id", part)), stored.children.at(index++), metrics);
  }
  if (!primitive || !stored.metrics.values) return;
  ColumnMetrics& column = metrics.emplace_back(stored.metrics);
  column.id = id;
  for (Value* bound : {&column.lower, &column.upper})
    *bound = bound->transform([&](const std::string& value) { return widened(*primitive, value); });
  tidy_bounds(*primitive, column);
}

void ColumnMatcher::match_fields(const Json& record, const std::vector<FileColumn>& stored,
                                 std::vector<ColumnMetrics>& metrics) {
  const std::vector<Json>& fields = record["fields"].items();
  std::set<std::string> matched;
  std::vector<std::size_t> strays;
  for (std::size_t index = 0; index < stored.size(); ++index) {
    const FileColumn& column = stored[index];
    const std::string name = to_lower(column.name);
    const auto field =
        std::ranges::find_if(fields, [&](const Json& one) { return one.string("name") == name; });
    if (field == fields.end() && column.id)
      throw NotCarried(cat("column {} has a field id, by which it would be read as another", column.name));
    if (field == fields.end() && name.starts_with("_col") && format_ == FileFormat::kOrc)
      throw NotCarried("it is ORC without column names, as from Hive before 2.0");
    if (field == fields.end() && !partition_keys_.contains(name)) strays.push_back(index);
    if (field == fields.end()) continue;
    if (!matched.insert(name).second) fail(Fault::kRefused, "two of its columns are called {}", name);
    match_column((*field)["type"], field->integer("id"), column, metrics);
  }
  for (const std::size_t index : strays) {
    if (index >= fields.size() || matched.contains(fields[index].string("name")) ||
        warnings_.size() >= kMostWarnings)
      continue;
    warnings_.insert(
        cat("some files have column {} where the table has {}, which is null for their rows; was it renamed?",
            stored[index].name, fields[index].string("name")));
  }
}

void ColumnMatcher::note_cautions(const Footer& footer) {
  if (footer.has_int96)
    warnings_.insert(
        "it has legacy INT96 timestamps, which Iceberg reads as UTC, in the Gregorian calendar and to the "
        "microsecond; Hive may show other times");
  if (!footer.writer_zone.empty())
    warnings_.insert(cat("Hive shifts its timestamps by the writer's time zone, {}, and Iceberg does not",
                         footer.writer_zone));
  if (footer.has_ancient_dates)
    warnings_.insert(
        "it has dates before 1582, which its writer may have stored in the legacy hybrid calendar; engines "
        "differ on them by days");
  if (footer.has_old_lists)
    warnings_.insert("it has lists in Parquet's legacy two-level layout, which some engines cannot read");
}

std::vector<ColumnMetrics> ColumnMatcher::match(const Footer& footer) {
  refuse_unreadable(footer);
  const std::scoped_lock lock(mutex_);
  format_ = footer.format;
  note_cautions(footer);
  std::vector<ColumnMetrics> metrics;
  match_fields(schema_, footer.columns, metrics);
  if (is_positional_) refuse_other_positions(footer);
  names_.note(footer.columns);
  return metrics;
}

Json ColumnMatcher::name_mapping(const Json& earlier) const {
  const std::scoped_lock lock(mutex_);
  return names_.mapping(schema_, partition_keys_, earlier);
}

Strings ColumnMatcher::warnings() const {
  const std::scoped_lock lock(mutex_);
  return {warnings_.begin(), warnings_.end()};
}

}  // namespace serac
