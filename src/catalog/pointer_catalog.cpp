#include "catalog/pointer_catalog.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/hash.h"
#include "base/stop.h"
#include "iceberg/metadata.h"
#include "iceberg/metadata_edits.h"
#include "storage/path.h"

namespace serac {

bool descends_from(const CatalogEntry& entry, const std::string& location) {
  return entry.metadata_location == location ||
         std::ranges::any_of(entry.metadata["metadata-log"].items(),
                             [&](const Json& logged) { return logged["metadata-file"].text() == location; });
}

Listed listed_by_parameters(std::string name, const Properties& parameters) {
  const std::string type = to_lower(find_property(parameters, {"table_type"}).value_or(""));
  const auto location = find_property(parameters, {"metadata_location"});
  if (!location || (type != "iceberg" && type != "iceberg-view"))
    return {std::move(name), ObjectKind::kOther};
  return {std::move(name), type == "iceberg" ? ObjectKind::kTable : ObjectKind::kView, *location};
}

std::string location_of_iceberg(const TableId& id, const Listed& listed) {
  if (listed.kind == ObjectKind::kOther)
    fail(Fault::kRefused, "{} exists, and is not an Iceberg table", id.to_string());
  return listed.metadata_location;
}

void require_plain_name(std::string_view product, const std::string& name) {
  if (name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") != std::string::npos)
    fail(Fault::kRefused, "a name in {} may hold only a-z, 0-9 and _, unlike {}", product, name);
}

void require_plain_namespace(std::string_view product, const Namespace& space) {
  if (space.size() != 1)
    fail(Fault::kRefused, "{} has no nested namespaces, such as {}", product, namespace_name(space));
  require_plain_name(product, space.front());
}

std::string write_metadata_file(Storage& storage, const Json& metadata, std::string_view previous_location) {
  const std::string_view previous = file_name(previous_location);
  const std::int64_t version = parse_integer(previous.substr(0, previous.find('-'))).value_or(-1) + 1;
  const Json& folder = metadata["properties"]["write.metadata.path"];
  std::string location =
      join_path(folder.is_string() ? folder.string() : join_path(metadata.string("location"), "metadata"),
                cat("{:05}-{}{}", version, random_uuid(), metadata_file_suffix(metadata)));
  // The name is random, so only a repeat of this very write can have taken it.
  storage.create(location, encode_metadata_file(metadata, location));
  return location;
}

std::optional<CatalogEntry> PointerCatalog::load(const TableId& id) const {
  std::optional<std::string> location = metadata_location(id);
  while (location) {
    try {
      return read_entry(storage_, *location);
    } catch (const Error& error) {
      // A writer may delete the old file right after its commit.
      if (error.fault() != Fault::kNotFound) throw;
      if (std::exchange(location, metadata_location(id)) == location) throw;
    }
  }
  return std::nullopt;
}

std::string PointerCatalog::commit(const TableId& id, const CatalogEntry* base, Json metadata) {
  const std::string expected = base != nullptr ? base->metadata_location : "";
  if (!metadata.has("view-uuid"))
    continue_metadata_log(metadata, base != nullptr ? base->metadata : Json(), expected);
  std::string location = write_metadata_file(storage_, metadata, expected);
  swap_and_settle(id, base, {location, std::move(metadata)});
  return location;
}

void PointerCatalog::register_entry(const TableId& id, const CatalogEntry* base, const CatalogEntry& entry) {
  swap_and_settle(id, base, entry);
}

void PointerCatalog::swap_and_settle(const TableId& id, const CatalogEntry* base, const CatalogEntry& next) {
  throw_if_stopped();
  const StopScope shielded;
  try {
    swap_pointer(id, base, next);
  } catch (const Error& error) {
    if (error.fault() != Fault::kTransient && error.fault() != Fault::kConflict) throw;
    bool happened = false;
    ignoring_errors([&] {
      const std::optional<CatalogEntry> now = load(id);
      happened = now && descends_from(*now, next.metadata_location);
    });
    if (happened) return;
    if (error.fault() == Fault::kConflict) throw;
    fail(Fault::kCommitUnknown, "cannot tell whether the commit to {} happened: {}", id.to_string(),
         error.what());
  }
}

}  // namespace serac
