#include "migrate/stored_names.h"

#include <algorithm>
#include <limits>

#include "base/error.h"
#include "base/text.h"

namespace serac {
namespace {

using Column = StoredNames::Column;

// Far above a schema's ids, and below those that Iceberg reserves.
constexpr std::int64_t kSpareIds = 1'000'000'000;

void note_children(Column& parent, std::string_view type, const std::vector<FileColumn>& children) {
  for (std::size_t index = 0; index < children.size(); ++index) {
    const FileColumn& stored = children[index];
    const bool is_nested = stored.type == "struct" || stored.type == "list" || stored.type == "map";
    // With an id, readers would try to make sense of its type.
    if (!is_nested && !ValueType::parse(stored.type)) continue;
    std::string name = stored.name;
    if (type == "list") name = "element";
    if (type == "map") name = index == 0 ? "key" : "value";
    Column& column = parent.children[to_lower(name)];
    column.spellings.insert(name);
    note_children(column, stored.type, stored.children);
  }
}

std::string name_of(const Json& mapped) {
  const Strings names = mapped["names"].strings();
  return names.empty() ? std::string() : to_lower(names.front());
}

std::int64_t highest_id(const Json& mapping) {
  std::int64_t highest = kSpareIds;
  for (const Json& mapped : mapping.items()) {
    highest =
        std::max({highest, mapped.optional_integer("field-id").value_or(0), highest_id(mapped["fields"])});
  }
  return highest;
}

// `type` is null below a column that the schema lacks.
Json mapping_of(const Json& type, const Json& earlier, const Column& stored, std::int64_t& last_spare_id) {
  static const Column unseen;
  Json mapping = Json::array();
  std::set<std::string> taken;
  const auto add = [&](std::int64_t id, Strings names, const Json& inner) {
    const std::string name = names.front();
    const auto before = std::ranges::find(earlier.items(), name, name_of);
    const Json known = before == earlier.items().end() ? Json() : *before;
    const auto found = stored.children.find(name);
    const Column& column = found == stored.children.end() ? unseen : found->second;
    names.append_range(known["names"].strings());
    names.append_range(column.spellings);
    std::erase_if(names, [&](const std::string& spelling) { return !taken.insert(spelling).second; });
    Json field = Json::object({{"field-id", id}, {"names", names}});
    Json fields = mapping_of(inner, known["fields"], column, last_spare_id);
    if (!fields.items().empty()) field.set("fields", std::move(fields));
    mapping.push_back(std::move(field));
  };
  for (const Json& field : type["fields"].items())
    add(field.integer("id"), {field.string("name")}, field["type"]);
  if (type.has("element"))
    add(type.integer("element-id"), {"element", "array_element", "array", "item"}, type["element"]);
  for (const char* part : {"key", "value"}) {
    if (type.has(part)) add(type.integer(cat("{}-id", part)), {part}, type[part]);
  }
  for (const Json& dropped : earlier.items()) {
    if (dropped.has("field-id") && !taken.contains(name_of(dropped)))
      add(dropped.integer("field-id"), {name_of(dropped)}, Json());
  }
  for (const auto& child : stored.children) {
    if (!taken.contains(child.first)) add(++last_spare_id, {child.first}, Json());
  }
  return mapping;
}

}  // namespace

void StoredNames::note(const std::vector<FileColumn>& columns) { note_children(root_, "struct", columns); }

Json StoredNames::mapping(const Json& schema, const std::set<std::string>& partition_keys,
                          Json earlier) const {
  if (!earlier.is_array()) earlier = Json::array();
  std::int64_t last_spare_id = highest_id(earlier);
  if (last_spare_id > std::numeric_limits<std::int32_t>::max())
    fail(Fault::kDamaged, "its name mapping has the field id {}, which is too large", last_spare_id);
  // A column that has become a partition key keeps its id for old snapshots, until a new file has it too.
  for (Json& mapped : earlier.items()) {
    const std::string name = name_of(mapped);
    if (partition_keys.contains(name) && root_.children.contains(name) &&
        mapped.optional_integer("field-id").value_or(0) < kSpareIds)
      mapped.set("field-id", ++last_spare_id);
  }
  return mapping_of(schema, earlier, root_, last_spare_id);
}

}  // namespace serac
