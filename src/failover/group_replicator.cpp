#include "failover/group_replicator.h"

#include <algorithm>
#include <ranges>

#include "base/deadline.h"
#include "engine/watcher.h"
#include "failover/namespace_sync.h"
#include "failover/shared_entry.h"
#include "iceberg/metadata.h"
#include "replicate/check/check.h"
#include "replicate/displace.h"
#include "table/presence.h"

namespace serac {
namespace {

ReplicaSettings settings_of(const FailoverGroup& group, std::size_t primary) {
  ReplicaSettings settings =
      primary == 0 ? ReplicaSettings::of(group) : ReplicaSettings::of(group).reversed();
  settings.retention = group.retention;
  settings.two_way = true;
  settings.writer = {group.name, group.jobs_writing};
  return settings;
}

}  // namespace

bool is_in_group(const Selection& selection, const TableId& id) {
  return selection.covers(id) && !is_displaced_name(id.name);
}

GroupReplicator::GroupReplicator(const FailoverGroup& group, EpochLog& epoch_log, const GroupRecord& record,
                                 Observer& observer)
    : epoch_log_(epoch_log),
      record_(record),
      selection_{group.include, group.exclude},
      resources_({.is_all_local = is_all_local(group)}),
      route_{epoch_log.site(record.primary).catalog(), epoch_log.site(record.secondary()).catalog(),
             settings_of(group, record.primary), resources_, observer} {}

void GroupReplicator::adopt_stored_progress() {
  for (const std::size_t index : {record_.secondary(), record_.primary}) {
    if (epoch_log_.last_view().errors.at(index).empty())
      tracker_.adopt(GroupProgress::read(epoch_log_.site(index), record_.epoch));
  }
}

void GroupReplicator::read_stored_timestamp() {
  const std::size_t index =
      epoch_log_.last_view().errors.at(record_.secondary()).empty() ? record_.secondary() : record_.primary;
  const auto lock = lock_unless_stopped(saving_);
  stored_through_ms_ = GroupProgress::read_timestamp(epoch_log_.site(index), record_.epoch);
}

void GroupReplicator::save() {
  const auto lock = lock_unless_stopped(saving_);
  const GroupProgress progress = tracker_.progress();
  const auto write = [&](std::size_t index) {
    saved_lists_.at(index) =
        progress.write(epoch_log_.site(index), record_.epoch, std::exchange(saved_lists_.at(index), ""));
  };
  write(record_.secondary());
  stored_through_ms_ = progress.through_ms();
  best_effort("store the group's progress at the primary", [&] { write(record_.primary); });
}

std::vector<Selected> GroupReplicator::tables_in(const Catalog& catalog) const {
  std::vector<Selected> tables = selection_.neighbours(catalog);
  std::erase_if(tables, [&](const Selected& table) {
    return table.kind == ObjectKind::kOther || !is_in_group(selection_, table.id);
  });
  return tables;
}

ProgressTracker::Listing GroupReplicator::locate(const Catalog& catalog, std::vector<Selected> tables) {
  locate_tables(catalog, tables, resources_.pool());
  ProgressTracker::Listing listing;
  for (Selected& table : tables) {
    if (!table.metadata_location.empty())
      listing.emplace(std::move(table.id), std::move(table.metadata_location));
  }
  return listing;
}

void GroupReplicator::look_at_primary() {
  const auto lock = lock_unless_stopped(looking_);
  const Moment start = Moment::now();
  note_primary(list(route_.source), start, std::nullopt);
}

void GroupReplicator::note_written(const std::vector<TableId>& ids) {
  const std::scoped_lock lock(noting_);
  written_.insert_range(ids);
}

Moment GroupReplicator::poll_primary() {
  const auto lock = lock_unless_stopped(looking_);
  const Moment start = Moment::now();
  std::vector<Selected> tables = tables_in(polled_.source);
  std::set<TableId> urgent(std::from_range, tracker_.behind(false));
  urgent.insert_range(tracker_.behind(true));
  {
    const std::scoped_lock taking(noting_);
    urgent.merge(std::exchange(written_, {}));
  }
  const Moment complete_to = looks_.locate(polled_.source, tables, resources_.pool(), start, urgent);
  ProgressTracker::Listing listing;
  for (const Selected& table : tables) {
    if (!table.metadata_location.empty())
      listing.emplace(table.id, looks_.has_skipped(table.id) ? "" : table.metadata_location);
  }
  note_primary(std::move(listing), start, complete_to);
  return complete_to;
}

void GroupReplicator::note_primary(ProgressTracker::Listing listing, const Moment& start,
                                   const std::optional<Moment>& complete_to) {
  if (listing.empty() && !tracker_.progress().tables.empty()) route_.source.check_exists();
  const std::scoped_lock reporting(reporting_);
  tracker_.saw_primary(std::move(listing), start, complete_to);
}

std::size_t GroupReplicator::look_at_secondary(bool may_ask_primary) {
  const GroupProgress before = tracker_.progress();
  std::vector<Selected> tables = tables_in(route_.target);
  const auto unlocated = std::ranges::count_if(tables, &std::string::empty, &Selected::metadata_location);
  const ProgressTracker::Listing listing = locate(route_.target, std::move(tables));
  for (const auto& [id, table] : before.tables) {
    if (may_ask_primary && secondary_.sets_aside() && !table.is_gone && !table.secondary_location.empty() &&
        !listing.contains(id))
      route_.observer.warned(format("{} was dropped, renamed or lost at {}, and is copied there again",
                                    id.to_string(), epoch_log_.site(record_.secondary()).name()));
  }
  for (const TableId& id : tracker_.saw_secondary(listing, before)) {
    std::optional<CatalogEntry> entry;
    best_effort("read a table of the secondary", [&] { entry = route_.target.load(id); });
    if (entry && !secondary_.sets_aside() && secondary_.is_replicated_state(id, *entry)) {
      tracker_.mark_stale(id, [&](TableProgress& table) {
        table.uuid = uuid_of(entry->metadata);
        table.secondary_location = entry->metadata_location;
      });
    } else if (secondary_.sets_aside()) {
      tracker_.mark_stale(id, [](TableProgress&) {});
    } else if (may_ask_primary && !locate_table(route_.source, id)) {
      route_.observer.warned(
          format("{} is in the secondary alone, so it was not written through the endpoint", id.to_string()));
    }
  }
  for (const auto& listed : listing) {
    const TableId& id = listed.first;
    if (!is_unknown_location(listed.second) || !before.tables.contains(id)) continue;
    const Error error =
        failure_of([&] { route_.target.load(id); }).value_or(Error(Fault::kTransient, "its listing failed"));
    tracker_.mark_stale(id, [&](TableProgress& table) {
      table.behind_since_ms = 0;
      table.error = error.within("the secondary's table cannot be read").what();
    });
  }
  return static_cast<std::size_t>(unlocated);
}

std::map<TableId, std::string> GroupReplicator::find_unreadable(const Catalog& catalog,
                                                                const GroupProgress& progress) {
  auto known = list(catalog) | std::views::keys | std::ranges::to<std::set>();
  for (const auto& [id, table] : progress.tables) {
    if (!table.is_gone) known.insert(id);
  }
  const std::vector<TableId> ids(known.begin(), known.end());
  Strings reasons(ids.size());
  resources_.pool().for_each(ids.size(), [&](std::size_t index) {
    if (const auto failure =
            failure_of([&] { reasons[index] = find_loss(catalog, ids[index]).value_or(""); }))
      reasons[index] = failure->what();
  });
  std::map<TableId, std::string> unreadable;
  for (const auto& [id, reason] : std::views::zip(ids, reasons)) {
    if (!reason.empty()) unreadable.emplace(id, reason);
  }
  return unreadable;
}

void GroupReplicator::until_switch(const std::function<void()>& work) {
  if (!run_until(retirement_.get_token(), work)) fail(Fault::kTransient, "the group has switched");
}

std::optional<TableReport> GroupReplicator::update(const TableId& id, const OperationOptions& options) {
  std::optional<TableReport> report = TableReport{.table = id.to_string()};
  const std::optional<Error> failure = failure_of([&] { report = secondary_.update(id, options); });
  if (!report) return report;
  if (failure) report->set_failure(*failure);
  if (report->status == TableStatus::kFailed)
    tracker_.mark_stale(id, [&](TableProgress& table) { table.error = report->error; });
  return report;
}

TableReport GroupReplicator::update_and_report(const TableId& id, const OperationOptions& options) {
  std::optional<TableReport> report = update(id, options);
  if (!report) return {.table = id.to_string(), .status = TableStatus::kUnchanged};
  const std::scoped_lock lock(reporting_);
  report->changed_since = tracker_.of(id).behind_since_ms.has_value();
  route_.observer.finished(*report);
  return std::move(*report);
}

std::vector<TableReport> GroupReplicator::drop_gone(const OperationOptions& options) {
  const auto one_at_a_time = lock_unless_stopped(dropping_);
  const std::vector<TableId> gone = tracker_.behind(true);
  if (gone.empty()) return {};
  look_at_primary();
  std::vector<TableReport> reports =
      drop_tables(secondary_, secondary_.find_dropped(gone), tracker_.count_present(), options);
  std::erase_if(reports, [](const TableReport& report) { return report.status == TableStatus::kUnchanged; });
  return reports;
}

void GroupReplicator::align_namespaces() {
  const auto one_at_a_time = lock_unless_stopped(aligning_);
  sync_namespaces(polled_, selection_, tracker_,
                  [&] { epoch_log_.confirm_epoch_at(record_.secondary(), record_.epoch); });
}

std::vector<TableReport> GroupReplicator::catch_up(const OperationOptions& options) {
  epoch_log_.confirm_epoch_at(record_.secondary(), record_.epoch);
  look_at_primary();
  const std::vector<TableId> behind = tracker_.behind(false);
  std::vector<TableReport> reports(behind.size());
  resources_.pool().for_each(
      behind.size(), [&](std::size_t index) { reports[index] = update_and_report(behind[index], options); },
      kTablesAtOnce);
  reports.append_range(drop_gone(options));
  align_namespaces();
  return reports;
}

CheckReport GroupReplicator::check_shared(const TableId& id) const {
  CheckReport report{.table = id.to_string()};
  const auto failure = failure_of([&] {
    const std::optional<CatalogEntry> secondary = route_.target.load(id);
    const std::optional<CatalogEntry> primary = route_.source.load(id);
    report.status = CheckStatus::kInconsistent;
    if (!primary || !secondary) {
      report.problems.push_back({id.to_string(), primary ? "the table is missing from the target"
                                                         : "the table is in the target alone"});
      return;
    }
    report.metadata_location = secondary->metadata_location;
    if (!is_earlier_state(*secondary, *primary, tracker_.of(id).secondary_location)) {
      report.problems.push_back({secondary->metadata_location, "it is no state that the primary has had"});
      return;
    }
    report.commits_behind = secondary->metadata_location == primary->metadata_location ? 0 : 1;
    report.status = report.commits_behind == 0 ? CheckStatus::kConsistent : CheckStatus::kBehind;
  });
  if (failure) report.set_failure(*failure);
  return report;
}

std::vector<CheckReport> GroupReplicator::check(const CheckOptions& options, Observer& observer) {
  if (options.repair) epoch_log_.confirm_epoch_at(record_.secondary(), record_.epoch);
  ProgressTracker::Listing both = list(route_.target);
  if (!options.scrub) both.merge(list(route_.source));
  Route route{route_.source, route_.target, route_.settings, route_.resources, observer};
  if (options.repair_source) route.writable_source = &epoch_log_.site(record_.primary).catalog();
  const auto ids = both | std::views::keys | std::ranges::to<std::vector>();
  std::vector<CheckReport> reports(ids.size());
  const auto check_one = [&](std::size_t index) {
    const TableId& id = ids[index];
    reports[index] = route.settings.data == DataChoice::kShared && !options.scrub
                         ? check_shared(id)
                         : check_and_record(route, {id, id}, options);
    observer.checked(reports[index]);
  };
  until_switch([&] { resources_.pool().for_each(ids.size(), check_one, kTablesAtOnce); });
  return reports;
}

}  // namespace serac
