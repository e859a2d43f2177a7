#include "migrate/renames.h"

#include <algorithm>

#include "base/hash.h"
#include "iceberg/metadata.h"
#include "iceberg/schema.h"
#include "iceberg/write/file_set.h"
#include "table/clean_up.h"
#include "table/dated_names.h"
#include "table/namespaces.h"

namespace serac {
namespace {

struct Orphan {
  TableId id;
  CatalogEntry entry;
  MigrationRecord record;
};

// The migrated tables whose names Hive no longer has.
std::vector<Orphan> find_orphans(const Migrator& migrator) {
  std::vector<Orphan> orphans;
  std::map<Namespace, Strings> in_hive;
  for (const Selected& table : migrator.selection.neighbours(*migrator.target)) {
    const TableId& id = table.id;
    if (table.kind != ObjectKind::kTable || id.space.size() != 1 || is_displaced_name(id.name) ||
        !migrator.selection.covers(id))
      continue;
    if (!in_hive.contains(id.space)) in_hive[id.space] = migrator.hive.names(id.space.front());
    if (std::ranges::contains(in_hive[id.space], id.name)) continue;
    failure_of([&] {
      CatalogEntry entry = load_existing(*migrator.target, id);
      const std::optional<MigrationRecord> record = MigrationRecord::read(migrator, entry);
      if (record && !migrator.hive.table(id)) orphans.push_back({id, std::move(entry), *record});
    });
  }
  return orphans;
}

// Before Hive 4, tables that were created in one second have the same birth.
bool is_same_table(const Orphan& orphan, const HiveState& hive) {
  if (!orphan.record.is_untouched || orphan.record.birth != hive.table.birth) return false;
  if (!hive.table.birth.ends_with("-0") ||
      (!hive.files.empty() && orphan.record.files == hive.files_fingerprint()))
    return true;
  return type_name(current_schema(orphan.entry.metadata)) == type_name(hive.schema) &&
         orphan.record.files == hive.files_fingerprint();
}

bool shares_a_file(const Migrator& migrator, const Orphan& orphan, const HiveState& hive) {
  if (!orphan.record.is_untouched || orphan.record.birth != hive.table.birth) return false;
  const FileSet files(orphan.entry.metadata, TableMetadata(orphan.entry.metadata).current_snapshot_id,
                      migrator.target->storage().with_defaults(orphan.entry.storage_properties));
  std::set<std::string> stamps;
  for (const FilePointer& file : files.files()) stamps.insert(file->stamp);
  return std::ranges::any_of(hive.files, [&](const HiveFile& file) { return stamps.contains(file.stamp); });
}

bool lives_on(const Migrator& migrator, const Orphan& orphan, const std::vector<TableId>& present) {
  // Nothing tells empty tables of one birth apart.
  if (orphan.record.birth.ends_with("-0") && orphan.record.files == fingerprint("")) return false;
  return std::ranges::any_of(present, [&](const TableId& id) {
    std::optional<MigrationRecord> other;
    failure_of([&] { other = MigrationRecord::read(migrator, load_existing(*migrator.target, id)); });
    return other && other->birth == orphan.record.birth && other->files == orphan.record.files &&
           other->state == orphan.record.state;
  });
}

}  // namespace

std::optional<CatalogEntry> follow_rename(Migrator& migrator, const HiveState& hive, bool dry_run,
                                          TableReport& report) {
  Catalog& target = *migrator.target;
  const std::scoped_lock one_at_a_time(migrator.renaming);
  if (!migrator.may_have_orphans || !target.abilities().rename) return std::nullopt;
  std::vector<Orphan> orphans = find_orphans(migrator);
  migrator.may_have_orphans = !orphans.empty();
  for (Orphan& orphan : orphans) {
    if (!is_same_table(orphan, hive) && !shares_a_file(migrator, orphan, hive)) continue;
    report.type = OperationType::kRename;
    report.status = TableStatus::kReplicated;
    report.warnings.push_back(cat("it was {} until Hive renamed it", orphan.id.to_string()));
    if (dry_run) return std::move(orphan.entry);
    create_missing_namespaces(target, target, hive.table.id.space);
    target.rename(orphan.id, hive.table.id);
    migrator.observer.vanished(orphan.id.to_string(), false);
    return target.load(hive.table.id);
  }
  return std::nullopt;
}

std::vector<TableReport> handle_dropped_tables(Migrator& migrator, const std::vector<TableId>& present,
                                               bool confirmed) {
  const std::scoped_lock one_at_a_time(migrator.renaming);
  const std::vector<Orphan> orphans = find_orphans(migrator);
  std::vector<TableReport> reports;
  for (const Orphan& orphan : orphans) {
    // The swap idiom leaves the new table's first name behind.
    const bool is_superseded = orphan.record.is_untouched && migrator.target->abilities().rename &&
                               lives_on(migrator, orphan, present);
    if (!is_superseded && !(orphan.record.is_untouched && migrator.job.retention.drop_tables)) {
      migrator.observer.vanished(orphan.id.to_string(), true);
      continue;
    }
    TableReport& report = reports.emplace_back(
        TableReport{.table = orphan.id.to_string(), .type = OperationType::kDrop, .start_ms = now_ms()});
    if (!is_superseded && !confirmed && is_mass_drop(orphans.size(), present.size())) {
      hold_drop(report);
    } else {
      report.error = failure_of([&] { migrator.target->drop(orphan.id); }).value_or("");
      if (report.error.empty()) report.status = TableStatus::kReplicated;
    }
    migrator.observer.finished(report);
  }
  return reports;
}

}  // namespace serac
