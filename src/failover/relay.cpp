#include "failover/relay.h"

#include <algorithm>
#include <ranges>

#include "base/deadline.h"
#include "failover/shared_entry.h"
#include "iceberg/metadata.h"
#include "replicate/check/check.h"
#include "replicate/displace.h"
#include "replicate/restore.h"

namespace serac {
namespace {

ReplicaSettings settings_of(const FailoverGroup& group, std::size_t primary) {
  ReplicaSettings settings = primary == 0 ? ReplicaSettings::of(group) : reversed(ReplicaSettings::of(group));
  settings.retention = group.retention;
  settings.two_way = true;
  return settings;
}

}  // namespace

bool is_in_group(const Selection& selection, const TableId& id) {
  return selection.covers(id) && !is_displaced_name(id.name);
}

Relay::Relay(const FailoverGroup& group, Ledger& ledger, const GroupRecord& record, Observer& observer)
    : ledger_(ledger),
      record_(record),
      selection_{group.include, group.exclude},
      resources_({usual_jobs(is_all_local(group))}),
      route_{ledger.site(record.primary).catalog(), ledger.site(record.secondary()).catalog(),
             settings_of(group, record.primary), resources_, observer} {}

void Relay::adopt_stored_progress() {
  for (const std::size_t index : {record_.secondary(), record_.primary}) {
    if (ledger_.last_view().errors.at(index).empty())
      tally_.adopt(GroupProgress::read(ledger_.site(index), record_.epoch));
  }
}

void Relay::read_stored_timestamp() {
  const std::size_t index =
      ledger_.last_view().errors.at(record_.secondary()).empty() ? record_.secondary() : record_.primary;
  const auto lock = lock_unless_stopped(saving_);
  stored_through_ms_ = GroupProgress::read_timestamp(ledger_.site(index), record_.epoch);
}

void Relay::save() {
  const auto lock = lock_unless_stopped(saving_);
  const GroupProgress progress = tally_.progress();
  const auto write = [&](std::size_t index) {
    saved_lists_.at(index) =
        progress.write(ledger_.site(index), record_.epoch, std::exchange(saved_lists_.at(index), ""));
  };
  write(record_.secondary());
  stored_through_ms_ = progress.through_ms();
  failure_of([&] { write(record_.primary); });
}

Tally::Listing Relay::list(const Catalog& catalog) {
  std::vector<Selected> tables = selection_.neighbours(catalog);
  std::erase_if(tables, [&](const Selected& table) {
    return table.kind == ObjectKind::kOther || !is_in_group(selection_, table.id);
  });
  resources_.pool().for_each(tables.size(), [&](std::size_t index) {
    Selected& table = tables[index];
    if (table.metadata_location.empty())
      table.metadata_location = catalog.metadata_location(table.id).value_or("");
  });
  Tally::Listing listing;
  for (Selected& table : tables) {
    if (!table.metadata_location.empty())
      listing.emplace(std::move(table.id), std::move(table.metadata_location));
  }
  return listing;
}

void Relay::look_at_primary() {
  const auto lock = lock_unless_stopped(looking_);
  const std::int64_t start_ms = now_ms();
  Tally::Listing listing = list(route_.source);
  if (listing.empty() && !tally_.progress().tables.empty()) route_.source.check_exists();
  tally_.saw_primary(std::move(listing), start_ms);
}

void Relay::look_at_secondary(bool may_ask_primary) {
  const GroupProgress before = tally_.progress();
  const Tally::Listing listing = list(route_.target);
  for (const TableId& id : tally_.saw_secondary(listing, before)) {
    std::optional<CatalogEntry> entry;
    failure_of([&] { entry = route_.target.load(id); });
    if (entry && is_replicated_state(id, *entry)) {
      tally_.doubt(id, [&](TableProgress& table) {
        table.uuid = uuid_of(entry->metadata);
        table.secondary_location = entry->metadata_location;
      });
    } else if (sets_aside()) {
      tally_.doubt(id, [](TableProgress&) {});
    } else if (may_ask_primary && !route_.source.metadata_location(id)) {
      route_.observer.warned(
          cat("{} is in the secondary alone, so it was not written through the endpoint", id.to_string()));
    }
  }
}

bool Relay::sets_aside() const {
  const GroupRecord now = ledger_.last_view().record.value_or(record_);
  return now.epoch == record_.epoch &&
         (now.secondary_state == SecondaryState::kAway || now.secondary_state == SecondaryState::kUnverified);
}

bool Relay::is_yet_to_set_aside() const {
  for (const auto& table : tally_.progress().tables) {
    if (table.second.error.empty()) continue;
    const TableId& id = table.first;
    bool is_clear = false;
    failure_of([&] {
      const std::optional<CatalogEntry> entry = route_.target.load(id);
      is_clear = !entry || is_replicated_state(id, *entry);
    });
    if (!is_clear) return true;
  }
  return false;
}

void Relay::require_own_epoch() const {
  if (ledger_.last_view().record.value_or(record_).epoch > record_.epoch)
    fail(Fault::kTransient, "the group has switched");
}

std::vector<TableReport> Relay::catch_up(const OperationOptions& options) {
  ledger_.confirm_epoch_at(record_.secondary(), record_.epoch);
  look_at_primary();
  const std::vector<TableId> behind = tally_.behind(false);
  std::vector<TableReport> reports(behind.size());
  resources_.pool().for_each(
      behind.size(), [&](std::size_t index) { reports[index] = carry(behind[index], options); },
      kTablesAtOnce);
  reports.append_range(drop_gone(options));
  align_namespaces();
  return reports;
}

CheckReport Relay::check_shared(const TableId& id) const {
  CheckReport report{.table = id.to_string()};
  report.error =
      failure_of([&] {
        const std::optional<CatalogEntry> secondary = route_.target.load(id);
        const std::optional<CatalogEntry> primary = route_.source.load(id);
        report.status = CheckStatus::kInconsistent;
        if (!primary || !secondary) {
          report.problems.push_back({id.to_string(), primary ? "the table is missing from the target"
                                                             : "the table is in the target alone"});
          return;
        }
        report.metadata_location = secondary->metadata_location;
        if (!is_earlier_state(*secondary, *primary, tally_.of(id).secondary_location)) {
          report.problems.push_back(
              {secondary->metadata_location, "it is no state that the primary has had"});
          return;
        }
        report.commits_behind = secondary->metadata_location == primary->metadata_location ? 0 : 1;
        report.status = report.commits_behind == 0 ? CheckStatus::kConsistent : CheckStatus::kBehind;
      }).value_or("");
  return report;
}

std::vector<CheckReport> Relay::check(const CheckOptions& options, Observer& observer) {
  if (options.repair) ledger_.confirm_epoch_at(record_.secondary(), record_.epoch);
  Tally::Listing both = list(route_.source);
  both.merge(list(route_.target));
  const auto ids = both | std::views::keys | std::ranges::to<std::vector>();
  std::vector<CheckReport> reports(ids.size());
  const auto check_one = [&](std::size_t index) {
    const TableId& id = ids[index];
    reports[index] = route_.settings.data == DataChoice::kShared ? check_shared(id)
                                                                 : check_table(route_, {id, id}, options);
    observer.checked(reports[index]);
  };
  if (!run_until(retirement_.get_token(),
                 [&] { resources_.pool().for_each(ids.size(), check_one, kTablesAtOnce); }))
    fail(Fault::kTransient, "the group has switched");
  return reports;
}

}  // namespace serac
