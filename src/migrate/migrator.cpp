#include "migrate/migrator.h"

#include <algorithm>

#include "migrate/renames.h"

namespace serac {

Migrator::Migrator(Migration migration, Observer& listener, std::optional<TransferLimits> limits)
    : job(std::move(migration)),
      selection{job.include, job.exclude},
      source(connect_source(job)),
      hive(overlay(job.source.warehouse.properties, job.source.properties)),
      target(connect_target(job)),
      resources(limits.value_or(TransferLimits{usual_jobs(is_all_local(job)), job.limits.bytes_per_second})),
      observer(listener) {
  if (source->identity() == target->identity())
    fail(Fault::kUsage, "the source and the target are one metastore, where the tables' names are taken");
}

std::vector<TableId> Migrator::list() const {
  std::vector<TableId> ids;
  for (const Namespace& space : selection.namespaces(*source)) {
    for (std::string& name : hive.names(namespace_name(space))) ids.push_back({space, std::move(name)});
  }
  std::erase_if(ids, [&](const TableId& id) { return !selection.covers(id); });
  std::ranges::sort(ids);
  return ids;
}

void Migrator::warn_of_scopes_and_functions(const std::vector<TableId>& tables) const {
  for (const Scope& scope : job.include) {
    if (std::ranges::none_of(tables, [&](const TableId& id) { return scope.matches(id); }))
      Selection{{scope}}.list(*source, observer);
  }
  for (const Namespace& space : selection.namespaces(*source)) {
    const Strings functions = hive.functions(namespace_name(space));
    if (!functions.empty())
      observer.warned(
          cat("not carried: the functions of {}: {}", namespace_name(space), join(functions, ", ")));
  }
}

std::vector<TableReport> migrate_tables(Migrator& migrator, const OperationOptions& options) {
  const std::vector<TableId> tables = migrator.list();
  migrator.warn_of_scopes_and_functions(tables);
  migrator.may_have_orphans = true;
  for (const TableId& id : tables) migrator.observer.queued(id.to_string());
  std::vector<TableReport> reports(tables.size());
  const auto migrate = [&](std::size_t index) {
    reports[index] = migrate_table(migrator, tables[index], options);
    migrator.observer.finished(reports[index]);
  };
  migrator.resources.pool().for_each(tables.size(), migrate, kTablesAtOnce);
  // A table that has failed under its new name may have no other copy than that under its old one.
  if (!options.dry_run && !std::ranges::contains(reports, TableStatus::kFailed, &TableReport::status))
    reports.append_range(handle_dropped_tables(migrator, tables, options.confirm_deletions));
  std::ranges::sort(reports, {}, &TableReport::table);
  return reports;
}

}  // namespace serac
