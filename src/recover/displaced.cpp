#include "recover/displaced.h"

#include "iceberg/metadata.h"
#include "recover/storage_tree.h"
#include "recover/table_folders.h"
#include "storage/local/link_fence.h"
#include "storage/path.h"
#include "table/clean_up.h"
#include "table/dated_names.h"
#include "table/presence.h"
#include "table/snapshot_spans.h"

namespace serac {
namespace {

void purge_one(Catalog& catalog, DisplacedTable& table, TableFolders& folders, ThreadPool& pool) {
  const std::optional<CatalogEntry> entry = load_even_if_lost(catalog, table.id);
  if (!entry) return;
  const std::string location = is_lost(entry) ? "" : canonical_path(entry->metadata.string("location"));
  std::vector<TableId> others = location.empty() ? std::vector<TableId>{} : folders.tables_in(location);
  std::erase_if(others, [&](const TableId& id) { return id == table.id || !catalog.metadata_location(id); });
  catalog.drop(table.id);
  if (!others.empty())
    table.warnings.push_back(
        format("its files stay, since {} lies in the same folder", others.front().to_string()));
  if (!others.empty() || location.empty()) return;
  Storage storage = catalog.storage().with(entry->vended);
  const LinkFence fence(Strings{location});
  Strings paths;
  if (!entry->is_view() && owns_its_files(entry->metadata))
    visit_files_awaiting_clean_up(
        storage, entry->metadata, pool,
        [&](Level, const std::string& path, std::uint64_t) { paths.push_back(path); });
  if (!entry->is_view()) purge_table(storage, *entry, {location}, pool);
  for (std::string& path : list_tree(storage, join_path(location, "metadata"), pool)) {
    if (is_kept_by_serac(location, path)) paths.push_back(std::move(path));
  }
  pool.for_each(paths.size(), [&](std::size_t index) {
    const std::string& path = paths[index];
    if (fence.holds(path)) storage.at(path).remove(path);
  });
}

}  // namespace

std::string_view name_of(DisplacedTable::Status status) {
  constexpr std::array kNames{"displaced", "purged", "failed"};
  return kNames.at(std::to_underlying(status));
}

Json DisplacedTable::to_json() const {
  Json json = Json::object({{"table", id.to_string()},
                            {"status", name_of(status)},
                            {"location", text_or_null(location)},
                            {"changed_ms", or_null(changed_ms)},
                            {"rows", or_null(rows)},
                            {"warnings", warnings},
                            {"error", error ? Json(error->what()) : Json()}});
  add_error_code(json, error);
  return json;
}

std::vector<DisplacedTable> list_displaced(const Catalog& catalog, const std::optional<Scope>& scope,
                                           ThreadPool& pool) {
  Selection selection;
  if (scope) selection.include.push_back(*scope);
  std::vector<DisplacedTable> tables;
  for (Selected& table : selection.neighbours(catalog)) {
    if (table.kind != ObjectKind::kOther && is_displaced_name(table.id.name) &&
        (!scope || scope->matches(table.id)))
      tables.push_back({std::move(table.id)});
  }
  pool.for_each(
      tables.size(),
      [&](std::size_t index) {
        DisplacedTable& table = tables[index];
        const std::optional<Error> failure = failure_of([&] {
          const Json metadata = load_existing(catalog, table.id).metadata;
          table.location = metadata.string("location");
          table.changed_ms = last_change_ms(metadata);
          table.rows = current_rows(metadata);
        });
        if (failure) table.warnings.emplace_back(failure->what());
      },
      kTablesAtOnce);
  return tables;
}

void purge_displaced(Catalog& catalog, std::vector<DisplacedTable>& tables, ThreadPool& pool) {
  TableFolders folders(catalog, pool);
  for (DisplacedTable& table : tables) {
    table.error = failure_of([&] { purge_one(catalog, table, folders, pool); });
    table.status = table.error ? DisplacedTable::Status::kFailed : DisplacedTable::Status::kPurged;
  }
}

}  // namespace serac
