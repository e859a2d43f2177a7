#include "stream/kafka/topic_table.h"

#include <algorithm>

#include "base/error.h"
#include "stream/kafka/values.h"

namespace serac::stream::kafka {
namespace {

// Most often it stands at `likely_place`.
const Json& field_named(const Json* fields, const std::string& name, std::size_t likely_place) {
  static const Json kNone;
  if (fields == nullptr) return kNone;
  const std::vector<Json>& all = fields->items();
  const auto has_name = [&](const Json& field) { return field.string("field") == name; };
  if (likely_place < all.size() && has_name(all[likely_place])) return all[likely_place];
  const auto found = std::ranges::find_if(all, has_name);
  return found == all.end() ? kNone : *found;
}

}  // namespace

TopicTable::TopicTable(const Stream& job, std::string source, const Json& schema, Strings key)
    : job_(job), source_(std::move(source)) {
  if (schema.is_null()) return;
  key_ = std::move(key);
  // A column may have been excluded since the table got it.
  Json kept = schema;
  std::erase_if(kept.edit("fields").items(),
                [&](const Json& field) { return is_excluded(field.string("name")); });
  shape_ = Shape(kept, key_);
}

Json TopicTable::schema() const {
  Json schema = Json::object({{"type", "struct"}});
  for (const RowColumn& column : shape_.columns)
    schema.edit("fields").push_back(
        schema_field(column.name, column.type, column.is_list(), std::ranges::contains(key_, column.name)));
  return schema;
}

bool TopicTable::is_excluded(const std::string& column) const {
  return std::ranges::any_of(job_.excluded_columns, [&](const std::string& entry) {
    const std::size_t dot = entry.rfind('.');
    return entry.substr(dot + 1) == column &&
           Scope::parse(entry.substr(0, dot)).matches(TableId::parse(source_));
  });
}

bool TopicTable::adapt_column(const std::string& name, const Json& field, const Json& value, bool is_empty,
                              std::set<std::string>& warnings) {
  const auto column = std::ranges::find(shape_.columns, name, &RowColumn::name);
  const bool is_new = column == shape_.columns.end();
  if ((!is_new && field.is_null()) || is_excluded(name)) return false;
  const std::optional<FieldType> type = type_of(field, value);
  if (!type) return false;
  const RowColumn wanted{.name = name, .type = type->value, .element_id = type->is_list ? -1 : 0};
  if (is_new) {
    if (!is_empty && field.has("default"))
      warnings.insert(
          cat("column {} was added with a default, which the topic does not bring to older rows", name));
    shape_.columns.push_back(wanted);
    return true;
  }
  const bool is_alike = column->is_list() == wanted.is_list();
  if (is_alike && wanted.type.widens_to(column->type)) return false;
  if (!is_empty && (!is_alike || !column->type.widens_to(wanted.type))) {
    if (std::ranges::contains(key_, name))
      fail(Fault::kRefused,
           "the type of key column {} has changed; the table needs a new topic, with a new snapshot", name);
    warnings.insert(
        cat("column {} has become a {}, and is null in older rows until Debezium sends them again", name,
            wanted.type.name()));
  }
  *column = wanted;
  return true;
}

bool TopicTable::adapt(const Event& event, bool is_empty, std::set<std::string>& warnings) {
  const Json& row = event.after.is_null() ? event.before : event.after;
  if (row.is_null()) return false;
  Strings key;
  for (const auto& [name, value] : event.key.members()) key.push_back(name);
  std::ranges::sort(key);
  bool has_changed = key != key_;
  if (has_changed && !is_empty)
    fail(Fault::kRefused,
         "its key is ({}), and the table's ({}); the table needs a new topic, with a new snapshot",
         join(key, ", "), join(key_, ", "));
  key_ = std::move(key);
  if (!event.row_fields || event.row_fields != known_fields_) {
    for (std::size_t place = 0; const auto& [name, value] : row.members())
      has_changed |=
          adapt_column(name, field_named(event.row_fields.get(), name, place++), value, is_empty, warnings);
    known_fields_ = event.row_fields;
  }
  if (has_changed) shape_ = Shape(schema(), key_);
  return has_changed;
}

std::string TopicTable::make_row(const Json& values, const Json* fields, bool is_key_alone,
                                 std::set<std::string>& warnings) const {
  std::string row;
  if (values.is_null()) return row;
  for (std::size_t place = 0; const RowColumn& column : shape_.columns) {
    if (is_key_alone && !values.has(column.name)) {
      append_length(row, Cell::kUnchanged);
    } else {
      append_value(row, column, field_named(fields, column.name, place++), values[column.name], warnings);
    }
  }
  return row;
}

Change TopicTable::change_of(const Event& event, const Event* old_half,
                             std::set<std::string>& warnings) const {
  Change change{old_half != nullptr ? Action::kUpdate : event.action.value_or(Action::kUpdate), "",
                make_row(event.after, event.row_fields.get(), false, warnings)};
  if (key_.empty()) {
    change.before = make_row(event.before, event.row_fields.get(), false, warnings);
  } else if (old_half != nullptr || change.action == Action::kDelete) {
    const Event& deletion = old_half != nullptr ? *old_half : event;
    change.before = make_row(deletion.key, deletion.key_fields.get(), true, warnings);
  }
  if (change.action == Action::kDelete && change.before.empty())
    fail(Fault::kDamaged, "it does not say which row is deleted");
  return change;
}

}  // namespace serac::stream::kafka
