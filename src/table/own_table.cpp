#include "table/own_table.h"

#include <algorithm>
#include <utility>
#include "base/clock.h"
#include "base/error.h"
#include "base/hash.h"
#include "catalog/hadoop/table_folder.h"
#include "iceberg/metadata_edits.h"
#include "storage/path.h"
#include "table/clean_up.h"
#include "table/dated_names.h"
#include "table/digest.h"
#include "table/namespaces.h"
#include "table/presence.h"

namespace serac {

std::string free_location(const Catalog& catalog, const TableId& id, const std::string& wanted) {
  if (auto fixed = catalog.fixed_location(id)) return std::move(*fixed);
  try {
    // Files without metadata are those of a first run that did not finish.
    if (list_metadata_files(catalog.storage(), join_path(wanted, "metadata")).empty()) return wanted;
  } catch (const Error& error) {
    // A catalog that vends credentials vends none for a table that it does not hold yet.
    if (error.fault() != Fault::kDenied) throw;
  }
  return format("{}-{}", wanted, random_uuid().substr(0, 8));
}

void check_keeps_history(const Catalog& catalog, const TableId& id, const Json& metadata) {
  if (!catalog.abilities().keeps_history) {
    fail(Cause::kUnsupported,
         "this catalog keeps only a table's current snapshot, which is too little for a table that serac "
         "writes; write to another, and replicate from there");
  }
  catalog.check_commit(id, nullptr, metadata);
}

Storage storage_for_writing(Catalog& catalog, const TableId& id, const CatalogEntry* base, Json& metadata) {
  if (base != nullptr) return catalog.storage().with(base->vended);
  check_keeps_history(catalog, id, metadata);
  create_missing_namespaces(catalog, catalog, id.space);
  const Prospect prospect = catalog.prepare_table(id, metadata);
  metadata.set("location", prospect.location);
  return catalog.storage().with(prospect.vended);
}

void mark_as_own(Json& metadata, const Catalog& catalog, const TableId& id, std::int64_t versions_kept) {
  metadata.edit("properties").set("serac.owner", owner_fingerprint(catalog, id));
  metadata.edit("properties").set("write.metadata.previous-versions-max", std::to_string(versions_kept));
}

void prepare_own_commit(Storage& storage, const CatalogEntry& base, Json& metadata) {
  metadata.set("last-updated-ms", std::max({now_ms(), metadata.integer("last-updated-ms"),
                                            base.metadata.integer("last-updated-ms") + 1}));
  const std::optional<Error> failure =
      failure_of([&] { note_unreachable(storage, base.metadata, metadata); });
  // The note protects files from earlier notes, so only a store that takes none may go without it.
  if (failure && failure->fault() != Fault::kDenied) throw Error(*failure);
}

CatalogEntry commit_own_table(Catalog& catalog, Storage& storage, const TableId& id, const CatalogEntry* base,
                              Json metadata) {
  if (base != nullptr) prepare_own_commit(storage, *base, metadata);
  std::string location = catalog.commit(id, base, metadata);
  if (!catalog.abilities().builds_metadata) {
    continue_metadata_log(metadata, base != nullptr ? base->metadata : Json(),
                          base != nullptr ? base->metadata_location : "");
    return {std::move(location), std::move(metadata)};
  }
  CatalogEntry result = load_existing(catalog, id);
  if (!location.empty() && result.metadata_location != location)
    fail(Fault::kConflict, "someone else has just committed to {}", id.to_string());
  return result;
}

void drop_lost(Catalog& catalog, const TableId& id, std::optional<CatalogEntry>& base, bool may_replace,
               bool dry_run) {
  if (base && !may_replace) refuse_lost_table(*base);
  if (std::exchange(base, std::nullopt) && !dry_run) catalog.drop(id);
}

void require_renames(const Catalog& catalog) {
  if (!catalog.abilities().rename)
    fail(Fault::kRefused,
         "the target holds an unrelated table of that name, and cannot rename it; drop it to go on");
}

TableId move_aside(Catalog& catalog, const TableId& id, const CatalogEntry& entry) {
  TableId dated = displaced_name(id, entry);
  catalog.rename(id, dated);
  return dated;
}

}  // namespace serac
