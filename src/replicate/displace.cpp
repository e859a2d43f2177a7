#include "replicate/displace.h"

#include "base/clock.h"
#include "base/error.h"
#include "iceberg/metadata.h"
#include "replicate/departures.h"
#include "replicate/operation.h"
#include "storage/path.h"
#include "table/presence.h"

namespace serac {

void copy_aside(const Route& route, const TableId& id, const CatalogEntry& entry, const TableId& name) {
  // A displacement without a copy was cut short, and has left the table with both names.
  if (route.target.metadata_location(name) == entry.metadata_location) route.target.drop(name);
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
  const Fault fault = report.error_kind.fault();
  fail(is_loss(fault) ? ErrorKind(Cause::kReplicaDamaged) : Fault::kRefused,
       "cannot keep the target's table as {}, so it stays as it is; drop it to go on without a copy: {}",
       name.to_string(), report.error);
}

TableId free_displaced_name(const Catalog& catalog, const TableId& id, const CatalogEntry& entry) {
  const TableId dated = displaced_name(id, entry);
  for (int number = 1;; ++number) {
    TableId name{dated.space, number == 1 ? dated.name : format("{}_{}", dated.name, number)};
    const std::optional<CatalogEntry> present = catalog.load(name);
    if (!present || present->metadata_location == entry.metadata_location) return name;
    const auto record = ReplicaRecord::read(present->metadata);
    if (record && record->source_metadata_location == entry.metadata_location &&
        record->digest == state_digest(present->metadata)) {
      return name;
    }
  }
}

void drop_replica(const Route& route, const TableId& id) {
  if (const auto entry = load_even_if_lost(route.target, id)) note_departure(route, id, *entry, std::nullopt);
  route.target.drop(id);
}

void rename_onto(const Route& route, const TableId& from, const TableId& to) {
  Catalog& catalog = route.target;
  if (const auto entry = load_even_if_lost(catalog, from)) note_departure(route, from, *entry, to);
  const std::optional<std::string> present =
      is_displaced_name(to.name) ? catalog.metadata_location(to) : std::nullopt;
  present&& present == catalog.metadata_location(from) ? catalog.drop(from) : catalog.rename(from, to);
}

Displaced displace_target(const Route& route, const TablePair& pair, const ReplicaState& state) {
  if (!pair.target) return {.name_is_free = true};
  const TableId& id = pair.names.target;
  if (route.target.metadata_location(id) != pair.target->metadata_location) {
    fail(Fault::kConflict, "{} has changed in the target", id.to_string());
  }
  const TableId name = free_displaced_name(route.target, id, *pair.target);
  const Catalog::Abilities can = route.target.abilities();
  if (!state.same_table)
    note_departure(route, id, *pair.target,
                   route.target.fixed_location(id) ? std::nullopt : std::optional(name));
  if (state.is_damaged && route.target.fixed_location(id)) {
    const std::string file =
        format("{}.displaced-{}", pair.target->metadata_location, last_change_ms(pair.target->metadata));
    route.target.storage().create(file, route.target.storage().read(pair.target->metadata_location));
    return {file};
  }
  if (state.same_table || route.target.fixed_location(id)) {
    copy_aside(route, id, *pair.target, name);
  } else if (can.replace_table) {
    if (!route.target.metadata_location(name)) route.target.register_entry(name, nullptr, *pair.target);
  } else {
    route.target.rename(id, name);
    return {name.to_string(), true};
  }
  return {name.to_string()};
}

}  // namespace serac
