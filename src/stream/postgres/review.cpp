#include "stream/postgres/review.h"

#include <algorithm>

#include "base/error.h"
#include "iceberg/write/evolution.h"
#include "stream/sink/shape.h"

namespace serac::stream::postgres {
namespace {

Json define_column(const SourceColumn& column) {
  return Json::object({{"name", column.name},
                       {"oid", column.type_oid},
                       {"type", column.type.value.name()},
                       {"carried", column.is_carried},
                       {"traits", column.traits}});
}

std::string explain_leaves(const Json& now, const Json& before, const std::set<std::int64_t>& joined_empty) {
  for (const auto& [oid, leaf] : before.members()) {
    if (!now.has(oid)) return "a partition was dropped or detached";
    if (now[oid]["membership"] != leaf["membership"]) return "it was out of the publication for a while";
    // TRUNCATE is in the log, and VACUUM FULL changes no value; ALTER TABLE may have changed any.
    if (now[oid]["file"] != leaf["file"] && now[oid]["attributes"] != leaf["attributes"])
      return "it was altered and rewritten";
  }
  for (const auto& [oid, leaf] : now.members()) {
    if (!before.has(oid) && !joined_empty.contains(parse_integer(oid).value_or(0)))
      return "a partition with rows was added";
  }
  return "";
}

std::string explain_column(const SourceColumn& column, const Json& recorded) {
  const Json& before = recorded["columns"][std::to_string(column.number)];
  if (recorded["names"].optional_integer(column.name).value_or(column.number) != column.number)
    return cat("another column has been called {}", column.name);
  if (!column.is_carried) return "";
  if (before.is_null())
    return column.has_stored_default ? cat("column {} was added with a default", column.name) : "";
  if (!before["carried"].boolean()) return cat("column {} is no longer left out", column.name);
  const std::optional<ValueType> type = ValueType::parse(before.string("type"));
  if (!is_same_type(before.integer("oid"), column.type_oid) || !type || !type->widens_to(column.type.value) ||
      !std::ranges::includes(column.traits, before["traits"].strings()))
    return cat("the type of column {} has changed", column.name);
  return "";
}

std::string explain(const SourceTable& table, const Json& now, const Json& recorded,
                    const std::set<std::int64_t>& joined_empty) {
  if (recorded.is_null()) return "it is not in the target";
  if (now["origin"] != recorded["origin"]) return "the server, its timeline or the publication is another";
  if (now["oid"] != recorded["oid"]) return "another table has its name now";
  if (now["key"] != recorded["key"] || now["key-constraint"] != recorded["key-constraint"])
    return "its key has changed";
  std::int64_t highest = recorded.integer("highest");
  for (const SourceColumn& column : table.columns) {
    if (std::string reason = explain_column(column, recorded); !reason.empty()) return reason;
    if (column.number == highest + 1) ++highest;
  }
  if (highest != table.highest_number) return "a column was added and dropped again";
  return explain_leaves(now["leaves"], recorded["leaves"], joined_empty);
}

std::int64_t field_id(const SourceColumn& column, const Json& recorded, const Json& schema) {
  const Json& name = recorded["columns"][std::to_string(column.number)]["name"];
  for (const Json& field : schema["fields"].items()) {
    if (field["name"] == name) return field.integer("id");
  }
  return kNewField;
}

}  // namespace

Json define_table(const SourceTable& table) {
  Json definition = Json::object({{"origin", table.origin},
                                  {"oid", table.oid},
                                  {"highest", table.highest_number},
                                  {"key", Json::array()},
                                  {"key-constraint", table.key_constraint}});
  for (const SourceColumn& column : table.columns) {
    definition.edit("columns").set(std::to_string(column.number), define_column(column));
    definition.edit("names").set(column.name, column.number);
    if (std::ranges::contains(table.key, column.name)) definition.edit("key").push_back(column.number);
  }
  for (const Leaf& leaf : table.leaves) {
    definition.edit("leaves").set(std::to_string(leaf.oid), Json::object({{"file", leaf.file},
                                                                          {"attributes", leaf.attributes},
                                                                          {"membership", leaf.membership}}));
  }
  return definition;
}

Review review_table(const SourceTable& table, const Json& recorded, const Json& recorded_schema,
                    const std::set<std::int64_t>& joined_empty) {
  Review review{.schema = Json::object({{"type", "struct"}}), .definition = define_table(table)};
  review.reason_to_reload = explain(table, review.definition, recorded, joined_empty);
  if (review.reason_to_reload.empty()) {
    for (const auto& [name, number] : recorded["names"].members())
      review.definition.edit("names").set(name, number);
  }
  for (const SourceColumn* column : table.carried()) {
    Json field = schema_field(column->name, column->type.value, column->type.delimiter != 0,
                              std::ranges::contains(table.key, column->name));
    if (recorded["oid"] == review.definition["oid"])
      field.set("id", field_id(*column, recorded, recorded_schema));
    review.schema.edit("fields").push_back(std::move(field));
  }
  return review;
}

bool is_same_type(std::int64_t first_oid, std::int64_t second_oid) {
  const auto is_text = [](std::int64_t oid) { return oid == 25 || oid == 1043; };  // text, varchar
  return first_oid == second_oid || (is_text(first_oid) && is_text(second_oid));
}

}  // namespace serac::stream::postgres
