#include "iceberg/updates/new_table.h"

#include <set>

#include "base/error.h"
#include "base/text.h"
#include "iceberg/updates/table_updates.h"

namespace serac {

namespace {

// Gives the fields inside `type` the ids after `last_id`, and notes what each was before.
void number_fields(Json& type, std::int64_t& last_id, std::map<std::int64_t, std::int64_t>& new_ids) {
  if (!type.is_object()) return;
  const auto number = [&](Json& holder, const std::string& key) {
    new_ids[holder.optional_integer(key).value_or(-1)] = ++last_id;
    holder.set(key, last_id);
  };
  if (type.has("fields")) {
    std::set<std::string> names;
    for (Json& field : type.edit("fields").items()) {
      if (!names.insert(field.string("name")).second)
        fail(Fault::kUsage, "two fields are called '{}'", field.string("name"));
      number(field, "id");
    }
    for (Json& field : type.edit("fields").items()) number_fields(field.edit("type"), last_id, new_ids);
  }
  for (const char* part : {"element", "key", "value"}) {
    if (type.has(part)) number(type, format("{}-id", part));
  }
  for (const char* part : {"element", "key", "value"}) {
    if (type.has(part)) number_fields(type.edit(part), last_id, new_ids);
  }
}

}  // namespace

Json new_table(const Json& request, const std::string& location, std::int64_t time_ms) {
  Json schema = request["schema"];
  if (!schema.has("fields")) fail(Fault::kUsage, "a table needs a schema");
  std::int64_t last_id = 0;
  std::map<std::int64_t, std::int64_t> new_ids;
  number_fields(schema, last_id, new_ids);
  const auto renumber = [&](Json& id) {
    if (!new_ids.contains(id.integer())) fail(Fault::kUsage, "the schema has no field {}", id.integer());
    id = new_ids[id.integer()];
  };
  for (Json& id : schema.edit("identifier-field-ids").items()) renumber(id);
  const auto renumbered = [&](const Json& definition) {
    Json fields = Json::array(definition["fields"].items());
    for (Json& field : fields.items()) {
      renumber(field.edit("source-id"));
      field.erase("field-id");
    }
    return Json::object({{"fields", std::move(fields)}});
  };

  Properties properties = request["properties"].properties();
  const std::int64_t version = count_property(properties, "format-version", 2);
  properties.erase("format-version");
  return apply_table_updates(
      {},
      Json::array({update_of("upgrade-format-version", "format-version", version),
                   update_of("set-location", "location", location),
                   update_of("set-properties", "updates", properties),
                   update_of("add-schema", "schema", schema),
                   update_of("set-current-schema", "schema-id", -1),
                   update_of("add-spec", "spec", renumbered(request["partition-spec"])),
                   update_of("set-default-spec", "spec-id", -1),
                   update_of("add-sort-order", "sort-order", renumbered(request["write-order"])),
                   update_of("set-default-sort-order", "sort-order-id", -1)}),
      time_ms);
}

}  // namespace serac
