#include "replicate/displace.h"

#include "base/clock.h"
#include "base/error.h"
#include "iceberg/metadata.h"
#include "replicate/operation.h"
#include "storage/path.h"

namespace serac {
namespace {

constexpr std::string_view kMark = "_displaced_";
constexpr std::size_t kDateLength = std::string_view("20260131_235959").size();

}  // namespace

void copy_aside(const Route& route, const TableId& id, const CatalogEntry& entry, const TableId& name) {
  const std::string location = absolute_path(entry.metadata.string("location"));
  const std::string folder =
      route.target.fixed_location(name).value_or(location + name.name.substr(id.name.size()));
  Observer silent;
  const Route aside{route.target,
                    route.target,
                    {.data = route.settings.data,
                     .mappings = {{location, folder}, {"", join_path(folder, "external")}},
                     .fix_sizes = true},
                    route.resources,
                    silent};
  const TableReport report = replicate_table(aside, {id, name}, {});
  if (report.status != TableStatus::kFailed) return;
  fail(Fault::kRefused,
       "cannot keep the target's table as {}, so it stays as it is; drop it to go on without a copy: {}",
       name.to_string(), report.error);
}

TableId displaced_name(const TableId& id, const CatalogEntry& entry) {
  return {id.space,
          cat("{}{}{}", id.name, kMark, format_time(last_change_ms(entry.metadata), "%Y%m%d_%H%M%S"))};
}

TableId free_displaced_name(const Catalog& catalog, const TableId& id, const CatalogEntry& entry) {
  const TableId dated = displaced_name(id, entry);
  for (int number = 1;; ++number) {
    TableId name{dated.space, number == 1 ? dated.name : cat("{}_{}", dated.name, number)};
    const std::optional<CatalogEntry> present = catalog.load(name);
    if (!present || present->metadata_location == entry.metadata_location) return name;
    const auto record = ReplicaRecord::read(present->metadata);
    if (record && record->source_metadata_location == entry.metadata_location &&
        record->digest == state_digest(present->metadata)) {
      return name;
    }
  }
}

bool is_displaced_name(const std::string& name) {
  const std::size_t mark = name.rfind(kMark);
  if (mark == std::string::npos) return false;
  const std::string_view date = std::string_view(name).substr(mark + kMark.size());
  return date.size() >= kDateLength && date.find_first_not_of("0123456789_") == std::string_view::npos;
}

Displaced displace_target(const Route& route, const TablePair& pair, const Standing& standing) {
  if (!pair.target) return {.name_is_free = true};
  const TableId& id = pair.names.target;
  if (route.target.metadata_location(id) != pair.target->metadata_location) {
    fail(Fault::kConflict, "{} has changed in the target", id.to_string());
  }
  const TableId name = free_displaced_name(route.target, id, *pair.target);
  const Catalog::Abilities can = route.target.abilities();
  if (standing.same_table || route.target.fixed_location(id)) {
    copy_aside(route, id, *pair.target, name);
  } else if (can.replace_table) {
    if (!route.target.metadata_location(name)) route.target.register_entry(name, nullptr, *pair.target);
  } else {
    route.target.rename(id, name);
    return {name, true};
  }
  return {name};
}

}  // namespace serac
