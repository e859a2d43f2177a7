#pragma once

#include "engine/target_tables.h"
#include "migrate/migrator.h"

namespace serac {

// Knows a migrated table by when Hive created it, and by its files.
class MigrationTarget : public TargetTables {
 public:
  explicit MigrationTarget(Migrator& migrator)
      : TargetTables(*migrator.target, migrator.selection, migrator.resources.pool()), migrator_(migrator) {}

  // Empty unless the target lacks Hive's table, and could get it by a rename.
  std::optional<Newcomer> as_newcomer(const TableId& id) const;

  std::optional<OwnTable> recognize(const TableId& id, const CatalogEntry& entry) const override;
  NameUse look_up(const OwnTable& table) const override;
  bool is_superseded(const CatalogEntry& entry, const std::set<TableId>& present) override;

 private:
  bool is_same_table(const CatalogEntry& entry, const TableId& hive_name) const;

  Migrator& migrator_;
};

}  // namespace serac
