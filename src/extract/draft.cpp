#include "extract/draft.h"

#include <algorithm>
#include <ranges>

#include "base/clock.h"
#include "base/hash.h"
#include "iceberg/schema.h"
#include "iceberg/updates/table_updates.h"
#include "iceberg/write/evolution.h"

namespace serac::extract {
namespace {

// The files lack a new column, which is right only if the source's files do, and it has no default.
bool can_evolve(const Json& before, const std::vector<rewrite::Column>& columns,
                std::int64_t last_column_id) {
  const std::vector<Json> fields = children_of(before);
  std::size_t kept = 0;
  for (const rewrite::Column& column : columns) {
    const auto old =
        std::ranges::find(fields, column.id, [](const Json& field) { return field.integer("id"); });
    if (old == fields.end()) {
      if (column.id <= last_column_id || column.fill) return false;
      continue;
    }
    ++kept;
    const rewrite::Column was = column_of(*old, column.name);
    if (was.kind != column.kind || !was.type.widens_to(column.written_type()) ||
        !can_evolve((*old)["type"], column.children, last_column_id))
      return false;
  }
  return kept == fields.size();
}

}  // namespace

Draft::Draft(Json base, const SourceTable& source, const Projection& projection)
    : metadata(std::move(base)), source_(source), projection_(projection) {
  const std::int64_t default_id = source.metadata.optional_integer("default-spec-id").value_or(0);
  Layout& layout = layouts_[default_id];
  const Json unsorted = Json::object({{"order-id", 0}, {"fields", Json::array()}});
  metadata = apply_table_updates(
      metadata.has("schemas") ? metadata : Json(),
      Json::array({update_of("upgrade-format-version", "format-version", metadata["format-version"]),
                   update_of("set-location", "location", metadata["location"]),
                   update_of("add-schema", "schema", projection.schema),
                   update_of("set-current-schema", "schema-id", -1),
                   update_of("add-spec", "spec", spec_like(source.spec(default_id), layout.kept)),
                   update_of("set-default-spec", "spec-id", -1),
                   update_of("add-sort-order", "sort-order", unsorted),
                   update_of("set-default-sort-order", "sort-order-id", -1)}),
      now_ms());
  layout.spec_id = metadata.integer("default-spec-id");
}

// The source's names for its partition fields may be those of columns that have been renamed.
Json Draft::spec_like(const Spec& original, std::vector<std::size_t>& kept) const {
  const auto names = column_names(projection_.schema);
  Json fields = Json::array();
  for (std::size_t index = 0; index < original.fields.size(); ++index) {
    const std::int64_t id = original.fields[index].source_id;
    const std::string& transform = original.transforms[index];
    if (transform == "void" || !projection_.plain.contains(id)) continue;
    std::string name = names.at(id);
    if (transform != "identity") {
      name += '_' + join(split(split(transform, ']').front(), '['), "_");
      while (std::ranges::contains(names | std::views::values, name)) name += '_';
    }
    Json field = Json::object({{"name", name}, {"transform", transform}, {"source-id", id}});
    reuse_field_id(field, metadata);
    fields.push_back(std::move(field));
    kept.push_back(index);
  }
  return Json::object({{"fields", std::move(fields)}});
}

const Draft::Layout& Draft::layout_of(std::int64_t source_spec_id) {
  const auto [found, is_new] = layouts_.try_emplace(source_spec_id);
  Layout& layout = found->second;
  if (!is_new) return layout;
  const Json usual = metadata["default-spec-id"];
  metadata = apply_table_updates(
      metadata,
      Json::array({update_of("add-spec", "spec", spec_like(source_.spec(source_spec_id), layout.kept)),
                   update_of("set-default-spec", "spec-id", -1)}),
      now_ms());
  layout.spec_id = metadata.integer("default-spec-id");
  metadata.set("default-spec-id", usual);
  return layout;
}

std::pair<std::int64_t, Partition> Draft::place(const DataFile& original) {
  const Layout& layout = layout_of(original.spec_id);
  Partition partition;
  for (const std::size_t index : layout.kept) partition.push_back(original.partition.at(index));
  return {layout.spec_id, std::move(partition)};
}

Json Draft::without_old_definitions(Json next) const {
  const Json current = next["current-schema-id"];
  std::erase_if(next.edit("schemas").items(),
                [&](const Json& schema) { return schema["schema-id"] != current; });
  std::erase_if(next.edit("partition-specs").items(), [&](const Json& spec) {
    return !std::ranges::contains(layouts_ | std::views::values, spec.integer("spec-id"), &Layout::spec_id);
  });
  return next;
}

std::string schema_fingerprint(const Json& schema) {
  std::string text = type_name(Json::object({{"fields", comparable_fields(schema)}}));
  for (const std::int64_t id : column_names(schema) | std::views::keys) text += format(" {}", id);
  return fingerprint(text, 16);
}

bool keeps_files(const Record& record, const Json& before, const Projection& projection) {
  return record.schema == schema_fingerprint(before) && record.masks == fingerprint(projection.masks, 16) &&
         can_evolve(before, projection.columns, record.last_column_id);
}

}  // namespace serac::extract
