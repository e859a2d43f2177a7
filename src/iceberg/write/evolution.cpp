#include "iceberg/write/evolution.h"

#include <algorithm>
#include <ranges>

#include "base/clock.h"
#include "base/error.h"
#include "iceberg/metadata.h"
#include "iceberg/metadata_edits.h"
#include "iceberg/schema.h"
#include "iceberg/updates/table_updates.h"
#include "iceberg/write/partitioning.h"

namespace serac {
namespace {

using Types = std::vector<const Json*>;  // What a type was in earlier schemas, latest first.

bool can_become(const Json& before, const Json& after) {
  if (before.is_object() || after.is_object()) {
    if (before["type"] != after["type"]) return false;
    // The fields of a struct change one by one.
    return std::ranges::all_of(std::array{"element", "key", "value"}, [&](const char* part) {
      return !after.has(part) || can_become(before[part], after[part]);
    });
  }
  const auto from = ValueType::parse(before.text());
  const auto to = ValueType::parse(after.text());
  return from && to && from->widens_to(*to);
}

void assign_ids(Json& type, const Types& earlier, std::int64_t& last_id);

void assign_field_ids(Json& record, const Types& earlier, std::int64_t& last_id) {
  std::vector<Types> histories;
  for (Json& field : record.edit("fields").items()) {
    const std::optional<std::int64_t> given = field.optional_integer("id");
    std::optional<std::int64_t> id = given;
    Types& history = histories.emplace_back();
    for (const Json* before : earlier) {
      for (const Json& old : (*before)["fields"].items()) {
        if (!id && old["name"] == field["name"]) id = old.integer("id");
        if (id == old.integer("id")) history.push_back(&old["type"]);
      }
    }
    const auto has_taken_it = [&](const Json& other) {
      return &other != &field && other.optional_integer("id") == id;
    };
    if (history.empty() || !can_become(*history.front(), field["type"]) ||
        (!given && std::ranges::any_of(record["fields"].items(), has_taken_it)))
      history.clear();
    field.set("id", history.empty() ? ++last_id : id.value_or(0));
  }
  for (auto [field, history] : std::views::zip(record.edit("fields").items(), histories))
    assign_ids(field.edit("type"), history, last_id);
}

void assign_ids(Json& type, const Types& earlier, std::int64_t& last_id) {
  if (type.has("fields")) assign_field_ids(type, earlier, last_id);
  for (const char* part : {"element", "key", "value"}) {
    if (!type.has(part)) continue;
    const std::string key = format("{}-id", part);
    type.set(key, earlier.empty() ? ++last_id : earlier.front()->integer(key));
    Types inner;
    for (const Json* before : earlier) inner.push_back(&(*before)[part]);
    assign_ids(type.edit(part), inner, last_id);
  }
}

const Json& column_named(const Json& schema, const std::string& name) {
  for (const Json& field : schema["fields"].items()) {
    if (field.string("name") == name) return field;
  }
  fail(Fault::kRefused, "there is no column {} to partition by", name);
}

Json bind_spec(const Json& metadata, const Json& schema, const std::vector<Json>& spec) {
  Json fields = Json::array();
  for (const Json& wanted : spec) {
    const Json& source = column_named(schema, wanted.string("source"));
    Json field = Json::object(
        {{"name", wanted["name"]}, {"transform", wanted["transform"]}, {"source-id", source["id"]}});
    const PartitionField is_possible(field, source["type"]);
    reuse_field_id(field, metadata);
    fields.push_back(std::move(field));
  }
  return Json::object({{"fields", std::move(fields)}});
}

}  // namespace

Json empty_table(const std::string& location, int format_version) {
  return Json::object({{"format-version", format_version}, {"location", location}});
}

void evolve_table(Json& metadata, Json wanted, const std::vector<Json>& spec,
                  const std::vector<std::string>& key) {
  const bool is_new = !metadata.has("schemas");
  Types earlier;
  if (!is_new) earlier.push_back(&current_schema(metadata));
  for (const Json& schema : metadata["schemas"].items() | std::views::reverse) earlier.push_back(&schema);
  std::int64_t last_id = metadata.optional_integer("last-column-id").value_or(0);
  assign_ids(wanted, earlier, last_id);
  for (const std::string& name : key)
    wanted.edit("identifier-field-ids").push_back(column_named(wanted, name).integer("id"));

  const Json bound = bind_spec(metadata, wanted, spec);
  metadata = apply_table_updates(
      is_new ? Json() : metadata,
      Json::array({update_of("upgrade-format-version", "format-version", metadata["format-version"]),
                   update_of("set-location", "location", metadata["location"]),
                   update_of("add-schema", "schema", wanted),
                   update_of("set-current-schema", "schema-id", -1), update_of("add-spec", "spec", bound),
                   update_of("set-default-spec", "spec-id", -1)}),
      now_ms());
}

void reuse_field_id(Json& field, const Json& metadata) {
  for (const Json& earlier : metadata["partition-specs"].items()) {
    for (const Json& old : earlier["fields"].items()) {
      if (old["source-id"] == field["source-id"] && old["transform"] == field["transform"])
        field.set("field-id", old["field-id"]);
    }
  }
}

void expire_old_snapshots(Json& metadata, std::int64_t kept) {
  TableMetadata table(metadata);
  std::ranges::sort(table.snapshots, {}, &Snapshot::sequence_number);
  std::set<std::int64_t> expired;
  for (const Snapshot& snapshot :
       table.snapshots | std::views::take(std::max<std::int64_t>(std::ssize(table.snapshots) - kept, 0))) {
    if (!std::ranges::contains(table.refs | std::views::values, snapshot.id)) expired.insert(snapshot.id);
  }
  remove_snapshots(metadata, expired);
}

}  // namespace serac
