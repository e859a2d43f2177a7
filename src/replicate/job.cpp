#include "replicate/job.h"

#include <algorithm>

#include "base/error.h"
#include "replicate/drops.h"
#include "replicate/renames.h"

namespace serac {
namespace {

class Pass {
 public:
  Pass(const Route& route, const Selection& selection, const OperationOptions& options)
      : route_(route),
        selection_(selection),
        options_(options),
        tables_(selection.list(route.source, route.observer)) {}

  std::vector<TableReport> run() {
    for (const Selected& table : tables_) route_.observer.queued(table.id.to_string());
    ThreadPool& pool = route_.resources.pool();
    pool.for_each(
        tables_.size(), [&](std::size_t index) { replicate_if_settled(tables_[index]); }, kTablesAtOnce);

    const Renames renames = follow_renames(route_, selection_, newcomers_, settled_, options_.dry_run);
    pool.for_each(
        newcomers_.size(), [&](std::size_t index) { replicate_newcomer(newcomers_[index].id, renames); },
        kTablesAtOnce);
    if (!options_.dry_run) {
      std::set<TableId> present;
      for (const Selected& table : tables_) present.insert(table.id);
      const DropTerms terms{
          .is_settled = !std::ranges::contains(reports_, TableStatus::kFailed, &TableReport::status),
          .confirmed = options_.confirm_deletions};
      for (TableReport& report : handle_dropped_tables(route_, selection_, present, terms))
        finish(std::move(report));
    }
    std::ranges::sort(reports_, {}, &TableReport::table);
    return std::move(reports_);
  }

 private:
  // Leaves a table that the target lacks under this name until it is known which were renamed.
  void replicate_if_settled(const Selected& table) {
    TableReport report{.table = table.id.to_string(), .start_ms = now_ms()};
    if (table.kind == ObjectKind::kOther) {
      report.status = TableStatus::kSkipped;
      report.error = "it is not an Iceberg table";
      return finish(std::move(report));
    }
    std::optional<TablePair> pair;
    report.error = failure_of([&] { pair = TablePair::load(route_, {table.id, table.id}); }).value_or("");
    if (!pair) return finish(std::move(report));

    const std::string uuid = uuid_of(pair->source.metadata);
    const bool is_settled = pair->target && uuid_of(pair->target->metadata) == uuid;
    if (const std::scoped_lock lock(mutex_); is_settled) {
      settled_.insert(table.id);
    } else if (!uuid.empty() && route_.target.abilities().rename) {
      newcomers_.push_back({table.id, uuid});
      return;
    }
    finish(replicate_table(route_, {table.id, table.id}, options_.for_table(table.id), std::move(pair)));
  }

  void replicate_newcomer(const TableId& id, const Renames& renames) {
    if (const auto failure = renames.failures.find(id); failure != renames.failures.end()) {
      return finish({.table = id.to_string(), .error = failure->second, .start_ms = now_ms()});
    }
    const auto old_name = renames.old_names.find(id);
    const bool renamed = old_name != renames.old_names.end();
    TableReport report = replicate_table(route_, {id, renamed && options_.dry_run ? old_name->second : id},
                                         options_.for_table(id));
    renames.mention_in(report, id);
    finish(std::move(report));
  }

  void finish(TableReport report) {
    route_.observer.finished(report);
    const std::scoped_lock lock(mutex_);
    reports_.push_back(std::move(report));
  }

  const Route& route_;
  const Selection& selection_;
  const OperationOptions& options_;
  const std::vector<Selected> tables_;

  std::mutex mutex_;  // Guards the rest.
  std::set<TableId> settled_;
  std::vector<Newcomer> newcomers_;
  std::vector<TableReport> reports_;
};

}  // namespace

std::vector<TableReport> replicate_tables(const Route& route, const Selection& selection,
                                          const OperationOptions& options) {
  return Pass(route, selection, options).run();
}

void check_warehouses(const Route& route) {
  const ReplicaSettings& settings = route.settings;
  if (settings.source_warehouse.empty() || settings.target_warehouse.empty() || !settings.mappings.empty() ||
      settings.data == DataChoice::kShared) {
    return;
  }
  if (route.source.storage().identity(settings.source_warehouse) ==
      route.target.storage().identity(settings.target_warehouse)) {
    fail(Fault::kUsage,
         "source and target have the same warehouse, {}; give the target its own, add a mapping, or set "
         "data: shared",
         settings.target_warehouse);
  }
}

}  // namespace serac
