#include "failover/group_tables.h"

#include <algorithm>
#include <ranges>

#include "base/deadline.h"
#include "table/presence.h"

namespace serac {
namespace {

constexpr double kLookAtSecondaryEverySeconds = 10;
// By then, clients that refreshed across a switch have deleted what they will.
constexpr double kSecondCheckAfterSeconds = 60;

}  // namespace

std::shared_ptr<GroupReplicator> GroupTables::current() const {
  const std::scoped_lock lock(mutex_);
  return current_;
}

SourceChanges GroupTables::poll() {
  const std::shared_ptr<GroupReplicator> replicator = group_.replicator_for(group_.epoch_log().confirm());
  const GroupRecord& record = replicator->record();
  const auto begin_rejoin = [&](bool has_just_switched) {
    const Rejoin rejoin{replicator, has_just_switched};
    rejoin_ = rejoin.alive;
    rejoining_ = replicator;
    schedule_rejoin(rejoin, 0);
  };
  if (replicator != rejoining_)
    begin_rejoin(rejoining_ || record.secondary_state == SecondaryState::kUnverified);
  const std::shared_ptr<GroupReplicator> former = current();
  const bool is_new_epoch = replicator != former;
  Moment complete_to = Moment::now();
  replicator->until_switch([&] {
    group_.epoch_log().confirm_epoch_at(record.secondary(), record.epoch);
    if (is_new_epoch) {
      replicator->adopt_stored_progress();
      replicator->tracker().mark_all_stale();
    }
    // A secondary that was ready has been found empty.
    if (rejoin_.expired() && replicator->secondary().sets_aside()) {
      replicator->tracker().mark_all_stale();
      begin_rejoin(false);
    }
    if (is_new_epoch || steady_seconds() >= next_secondary_seconds_) {
      const double round_seconds = LookSchedule::round_seconds(replicator->look_at_secondary());
      next_secondary_seconds_ = steady_seconds() + std::max(kLookAtSecondaryEverySeconds, round_seconds);
    }
    complete_to = replicator->poll_primary();
  });
  SourceChanges changes = changes_in(*replicator, is_new_epoch);
  changes.complete_to = complete_to;
  changes.starts_over = is_new_epoch && former;
  const std::scoped_lock lock(mutex_);
  current_ = replicator;
  return changes;
}

SourceChanges GroupTables::changes_in(const GroupReplicator& replicator, bool is_new_epoch) {
  SourceChanges changes;
  std::set<TableId> present;
  ProgressTracker::Listing behind;
  for (const ProgressTracker::Listed& table : replicator.tracker().listed()) {
    present.emplace_hint(present.end(), table.id);
    const auto before = behind_.find(table.id);
    // One that a switch or a synchronous commit has replicated is new to the reconciler all the same.
    if (is_new_epoch || !present_.contains(table.id) ||
        (table.is_behind && (before == behind_.end() || before->second != table.location))) {
      changes.changed.push_back(table.id);
    } else if (table.is_behind) {
      changes.due.push_back(table.id);
    }
    if (table.is_behind) behind.emplace_hint(behind.end(), table.id, table.location);
  }
  std::ranges::set_difference(present_, present, std::back_inserter(changes.gone));
  present_ = std::move(present);
  behind_ = std::move(behind);
  return changes;
}

void GroupTables::finish_poll(const OperationOptions& options) {
  const std::shared_ptr<GroupReplicator> replicator = current();
  replicator->until_switch([&] {
    replicator->drop_gone(options);
    replicator->align_namespaces();
    replicator->save();
  });
}

TableUpdate GroupTables::update(const TableId& id, const OperationOptions& options,
                                const std::optional<TableId>& /*name_in_target*/) {
  const std::shared_ptr<GroupReplicator> replicator = current();
  std::optional<TableReport> report;
  run_until(replicator->retirement().get_token(), [&] { report = replicator->update(id, options); });
  if (!report || (report->status == TableStatus::kFailed && replicator->retirement().stop_requested()))
    return NothingToReport{};
  return std::move(*report);
}

std::optional<std::string> GroupTables::find_loss(const TableId& id) {
  const std::shared_ptr<GroupReplicator> replicator = current();
  std::optional<std::string> loss = serac::find_loss(replicator->secondary().catalog, id);
  if (loss) replicator->tracker().mark_stale(id, [](TableProgress& table) { table.behind_since_ms = 0; });
  return loss;
}

void GroupTables::schedule_rejoin(const Rejoin& rejoin, double delay_seconds) {
  run_.tasks.run({.queue = TaskQueue::kOperations, .delay_seconds = delay_seconds}, [this, rejoin] {
    if (const std::stop_token retired = rejoin.replicator->retirement().get_token();
        !retired.stop_requested())
      run_until(retired, [&] { try_rejoin(rejoin); });
  });
}

void GroupTables::try_rejoin(Rejoin rejoin) {
  GroupReplicator& replicator = *rejoin.replicator;
  const std::optional<Error> failure = failure_of([&] {
    if (!rejoin.awaits_set_aside || !replicator.secondary().is_yet_to_set_aside()) group_.rejoin(replicator);
  });
  constexpr std::string_view kCannotRejoin = "the secondary cannot rejoin yet";
  const std::string reason = failure ? failure->what() : "";
  if (std::exchange(rejoin.failure, reason) != reason || !failure) {
    run_.observer.resolved(kCannotRejoin);
    if (failure) run_.observer.warned(failure->within(kCannotRejoin).what());
  }
  rejoin.awaits_set_aside = !failure;
  if (failure || replicator.secondary().sets_aside())
    return schedule_rejoin(rejoin, static_cast<double>(group_.config().poll_ms) / 1000);
  if (!rejoin.has_just_switched) return;
  run_.tasks.run({.queue = TaskQueue::kChecks, .delay_seconds = kSecondCheckAfterSeconds},
                 [this, checked = rejoin.replicator] {
                   const std::stop_source& retirement = checked->retirement();
                   if (retirement.stop_requested()) return;
                   const auto problem = failure_of([&] { group_.repair_secondary(*checked); });
                   if (problem && !retirement.stop_requested())
                     run_.observer.warned(problem->within("the second check of the secondary failed").what());
                 });
}

}  // namespace serac
