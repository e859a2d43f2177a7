#pragma once

#include <atomic>
#include "catalog/hive/hive_tables.h"
#include "table/observer.h"
#include "table/operation_options.h"
#include "table/selection.h"
#include "transfer/resources.h"

namespace serac {

// What all the tables of a migration share. Its source cannot be written through it.
struct Migrator {
  Migrator(Migration migration, Observer& listener, std::optional<TransferLimits> limits = std::nullopt);

  // The tables in scope, sorted by name.
  std::vector<TableId> list() const;
  void warn_of_scopes_and_functions(const std::vector<TableId>& tables) const;

  const Migration job;
  const Selection selection;
  const std::unique_ptr<const Catalog> source;
  const HiveTables hive;
  const std::unique_ptr<Catalog> target;
  TransferResources resources;
  Observer& observer;

  std::mutex renaming;
  // Spares a first run looking for old names once for each table.
  std::atomic<bool> may_have_orphans = true;
};

// Brings one table up to date in one commit. Throws only kStopped.
TableReport migrate_table(Migrator& migrator, const TableId& id, const OperationOptions& options);

// The same for every table in scope, once. With `dry_run` it is the assessment.
std::vector<TableReport> migrate_tables(Migrator& migrator, const OperationOptions& options);

// Keeps them up to date. Ends only by throwing kStopped.
void follow_hive(Migrator& migrator, const OperationOptions& options);

std::vector<CheckReport> check_migration(Migrator& migrator, const CheckOptions& options);

}  // namespace serac
