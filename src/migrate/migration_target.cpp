#include "migrate/migration_target.h"

#include <algorithm>

#include "base/hash.h"
#include "iceberg/metadata.h"
#include "iceberg/write/file_set.h"
#include "migrate/assessment.h"
#include "migrate/record.h"
#include "migrate/table_files.h"
#include "table/dated_names.h"

namespace serac {
namespace {

// Before Hive 4, tables that were created in one second have the same birth.
bool is_shared_birth(const std::string& birth) { return birth.ends_with("-0"); }

}  // namespace

std::optional<Newcomer> MigrationTarget::as_newcomer(const TableId& id) const {
  try {
    if (!catalog.abilities().rename || catalog.metadata_location(migrator_.in_target(id)))
      return std::nullopt;
  } catch (const Error& error) {
    if (error.fault() != Fault::kRefused) throw;
    return std::nullopt;
  }
  const std::optional<HiveTable> table = migrator_.hive->table(id);
  if (!table) return std::nullopt;
  Newcomer newcomer{table->birth};
  if (is_shared_birth(table->birth))
    newcomer.is_same_table = [this, id](const CatalogEntry& entry) { return is_same_table(entry, id); };
  return newcomer;
}

bool MigrationTarget::is_same_table(const CatalogEntry& entry, const TableId& hive_name) const {
  try {
    const HiveState hive(*migrator_.hive, migrator_.source->storage(), hive_name, pool);
    if (MigrationRecord::read(migrator_, entry).value_or(MigrationRecord{}).files == hive.files_fingerprint())
      return !hive.files.empty() || hive.has_columns(current_schema(entry.metadata));
    const FileSet files(entry.metadata, TableMetadata(entry.metadata).current_snapshot_id,
                        catalog.storage().with(entry.vended));
    std::set<std::string> stamps;
    for (const FilePointer& file : files.files()) stamps.insert(hive_stamp_of(*file));
    return std::ranges::any_of(hive.files, [&](const HiveFile& file) { return stamps.contains(file.stamp); });
  } catch (const NotCarried&) {
    return false;
  }
}

std::optional<OwnTable> MigrationTarget::recognize(const TableId& id, const CatalogEntry& entry) const {
  std::vector<TableId> sources = selection.sources_of(id);
  std::erase_if(sources, [](const TableId& source) { return source.space.size() != 1; });
  if (entry.is_view() || sources.empty() || is_displaced_name(id.name)) return std::nullopt;
  std::optional<OwnTable> own;
  best_effort("read a migrated table's record", [&] {
    if (const auto record = MigrationRecord::read(migrator_, entry); record && !record->is_cut_over)
      own = {sources.back(), record->birth, record->is_untouched};
  });
  return own;
}

// A table that Hive has made again under the name carries on the migrated one.
NameUse MigrationTarget::look_up(const OwnTable& table) const {
  return migrator_.hive->table(table.source_name) ? NameUse::kSameTable : NameUse::kFree;
}

// The swap idiom leaves the new table's first name behind.
bool MigrationTarget::is_superseded(const CatalogEntry& entry, const std::set<TableId>& present) {
  const MigrationRecord record = MigrationRecord::read(migrator_, entry).value_or(MigrationRecord{});
  // Nothing tells empty tables of one birth apart.
  if (!catalog.abilities().rename || (is_shared_birth(record.birth) && record.files == fingerprint("")))
    return false;
  return std::ranges::any_of(present, [&](const TableId& id) {
    const std::optional<CatalogEntry> candidate = load_if_readable(*this, migrator_.in_target(id));
    const auto other = candidate ? MigrationRecord::read(migrator_, *candidate) : std::nullopt;
    return other && other->birth == record.birth && other->files == record.files &&
           other->state == record.state;
  });
}

}  // namespace serac
