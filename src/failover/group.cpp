#include "failover/group.h"

#include <algorithm>
#include <ranges>

#include "base/deadline.h"
#include "base/stop.h"
#include "failover/stranded.h"

namespace serac {
namespace {

constexpr double kHoldPollSeconds = 0.02;
constexpr int kRejoinPasses = 3;

bool has_failure(const std::vector<TableReport>& reports) {
  return std::ranges::contains(reports, TableStatus::kFailed, &TableReport::status);
}

}  // namespace

Group::Group(FailoverGroup config, Observer& observer)
    : config_(std::move(config)), observer_(observer), epoch_log_(config_) {}

std::shared_ptr<GroupReplicator> Group::replicator_for(const GroupRecord& record) {
  const std::scoped_lock lock(mutex_);
  if (replicator_ && replicator_->record().epoch > record.epoch)
    fail(Fault::kTransient, "the group has switched");
  if (replicator_ && replicator_->record().epoch == record.epoch &&
      replicator_->record().primary == record.primary)
    return replicator_;
  if (replicator_) replicator_->retirement().request_stop();
  replicator_ = std::make_shared<GroupReplicator>(config_, epoch_log_, record, observer_);
  if (const std::scoped_lock listening(listening_); listener_) listener_->switched();
  return replicator_;
}

void Group::refresh() {
  const EpochLog::View view = epoch_log_.read();
  if (!view.record) return;
  const std::shared_ptr<GroupReplicator> replicator = replicator_for(*view.record);
  best_effort("read a group's progress", [&] {
    run_within(EpochLog::kLeaseSeconds, "reading the group's record", [&] {
      replicator->read_stored_timestamp();
      std::vector<StrandedTable> stranded =
          list_stranded(epoch_log_, view.record->secondary_state == SecondaryState::kReady);
      const std::scoped_lock lock(mutex_);
      stranded_ = std::move(stranded);
    });
  });
}

Group::Subscription::Subscription(Group& group, Listener listener) : group_(group) {
  const std::scoped_lock lock(group_.listening_);
  group_.listener_ = std::move(listener);
}

Group::Subscription::~Subscription() {
  const std::scoped_lock lock(group_.listening_);
  group_.listener_.reset();
}

GroupStatus Group::status() const {
  const EpochLog::View view = epoch_log_.last_view();
  const GroupRecord record = view.record.value_or(GroupRecord{});
  const std::array names{config_.source.name, config_.target.name};
  const std::scoped_lock lock(mutex_);
  const bool has_timestamp = replicator_ && replicator_->record().epoch == record.epoch && !view.is_split;
  return {.epoch = record.epoch,
          .primary = names.at(record.primary),
          .secondary = names.at(record.secondary()),
          .state = !view.record     ? GroupState::kNew
                   : view.is_split  ? GroupState::kSplit
                   : view.is_held() ? GroupState::kSwitching
                                    : GroupState::kServing,
          .secondary_state = record.secondary_state,
          .is_synchronous = config_.synchronous,
          .is_synchronous_now = config_.synchronous && record.secondary_state != SecondaryState::kAway,
          .replicated_through_ms = has_timestamp ? replicator_->stored_timestamp_ms() : 0,
          .data = config_.data,
          .sites = {{{names[0], view.errors[0]}, {names[1], view.errors[1]}}},
          .stranded = stranded_};
}

Roles Group::roles() {
  const GroupRecord record = epoch_log_.confirm();
  return {epoch_log_.site(record.primary), epoch_log_.site(record.secondary())};
}

GroupRecord Group::wait_out_hold() {
  for (;; sleep_seconds(kHoldPollSeconds)) {
    if (GroupRecord record = epoch_log_.confirm(); record.holder.empty()) return record;
  }
}

void Group::replicate_now(GroupReplicator& replicator, const Change& change) {
  std::vector<TableReport> reports;
  reports.reserve(change.tables.size());
  for (const TableId& id : change.tables) reports.push_back(replicator.update_and_report(id, {}));
  if (!change.dropped.empty()) {
    // A listing from before the drop may have marked the table as present again.
    replicator.look_at_primary();
    replicator.drop_gone({});
  }
  if (change.namespaces) replicator.align_namespaces();
  for (const TableReport& report : reports) {
    if (report.status == TableStatus::kFailed) throw Error(report.error_kind, report.error);
    if (report.metadata_location.empty())
      fail(Fault::kFailed, "{} has been dropped or renamed meanwhile", report.table);
  }
  for (const TableId& id : change.dropped) {
    const TableProgress table = replicator.tracker().of(id);
    if (table.is_gone) fail(Fault::kFailed, "the secondary still has {}. {}", id.to_string(), table.error);
  }
  // After a hard failover, what has just been replicated may be the state that displaced this change.
  epoch_log_.confirm_epoch_at(replicator.record().secondary(), replicator.record().epoch);
}

void Group::write(const std::function<Change(const Roles&)>& work) {
  Gate::Pass pass;
  GroupRecord record;
  do {
    pass = gate_.enter();
    record = epoch_log_.confirm();
    if (record.holder.empty()) break;
    pass.reset();
    sleep_seconds(kHoldPollSeconds);
  } while (true);
  const std::shared_ptr<GroupReplicator> replicator = replicator_for(record);
  const Change change = work({epoch_log_.site(record.primary), epoch_log_.site(record.secondary())});
  replicator->note_written(change.tables);
  replicator->note_written(change.dropped);
  const bool is_synchronous = config_.synchronous && record.secondary_state != SecondaryState::kAway;
  try {
    for (const TableId& id : change.dropped) replicator->secondary().expect_drop(id);
    if (is_synchronous) {
      run_within(static_cast<double>(config_.timeout_ms) / 1000, "replicating it",
                 [&] { replicate_now(*replicator, change); });
    } else if (const std::scoped_lock lock(listening_);
               listener_ && epoch_log_.last_view().errors.at(record.secondary()).empty()) {
      listener_->written(change.tables);
    }
    // Another instance's switch drains all that was committed before its hold, and perhaps no more.
    if (wait_out_hold().epoch != record.epoch) fail(Fault::kTransient, "the group has switched meanwhile");
  } catch (const Error& error) {
    fail(Fault::kCommitUnknown, "the change has reached {}, and perhaps not {}: {}",
         epoch_log_.site(record.primary).name(), epoch_log_.site(record.secondary()).name(), error.what());
  }
}

void Group::set_secondary_state(const GroupReplicator& replicator, SecondaryState from, SecondaryState to) {
  for (;;) {
    const GroupRecord record = wait_out_hold();
    if (record.epoch != replicator.record().epoch || record.secondary_state != from) return;
    GroupRecord next = record.next_turn();
    next.secondary_state = to;
    if (epoch_log_.advance(record, next, record.primary)) break;
  }
  epoch_log_.repair();
}

void Group::repair_secondary(GroupReplicator& replicator) {
  Observer silent;
  for (const CheckReport& report : replicator.check({.repair = true}, silent)) {
    if (!report.repaired.empty())
      observer_.warned(format("repaired {} of {} in the secondary", count_of(report.repaired.size(), "file"),
                              report.table));
    if (!is_acceptable(report, JobMode::kContinuous))
      observer_.warned(format("the secondary's {} is not intact: {}", report.table,
                              report.problems.empty() ? report.error : report.problems.front().reason));
  }
}

std::vector<TableReport> Group::rejoin(GroupReplicator& replicator) {
  const auto lock = lock_unless_stopped(rejoining_);
  const auto state = [&] { return epoch_log_.confirm().secondary_state; };
  const SecondaryState first = state();
  if (first == SecondaryState::kReady) return {};
  epoch_log_.confirm_epoch_at(replicator.record().secondary(), replicator.record().epoch);
  epoch_log_.repair();
  replicator.adopt_stored_progress();
  replicator.look_at_secondary();
  replicator.tracker().mark_all_stale();
  std::vector<TableReport> reports = replicator.catch_up({});
  for (int passes = 1; passes < kRejoinPasses && first != SecondaryState::kNew && has_failure(reports);
       ++passes) {
    std::erase_if(reports, [](const TableReport& report) { return report.status == TableStatus::kFailed; });
    reports.append_range(replicator.catch_up({}));
  }
  // A table that still fails does not keep the site away; a site that has gone away again does.
  replicator.look_at_secondary();
  set_secondary_state(replicator, SecondaryState::kNew, SecondaryState::kReady);
  set_secondary_state(replicator, SecondaryState::kAway, SecondaryState::kUnverified);
  if (state() == SecondaryState::kUnverified) {
    if (first == SecondaryState::kAway) replicator.catch_up({});
    repair_secondary(replicator);
    refresh();
    // At a ready secondary, stranded commits would pass for an intruder's.
    if (!replicator.secondary().is_yet_to_set_aside())
      set_secondary_state(replicator, SecondaryState::kUnverified, SecondaryState::kReady);
  }
  replicator.save();
  return reports;
}

std::vector<TableReport> Group::catch_up(const OperationOptions& options) {
  const std::shared_ptr<GroupReplicator> replicator = replicator_for(epoch_log_.confirm());
  std::map<std::string, TableReport> by_name;
  for (TableReport& report : rejoin(*replicator)) by_name[report.table] = std::move(report);
  replicator->adopt_stored_progress();
  replicator->look_at_secondary();
  if (by_name.empty()) replicator->tracker().mark_all_stale();
  for (TableReport& report : replicator->catch_up(options)) {
    if (report.status != TableStatus::kUnchanged || by_name[report.table].status == TableStatus::kFailed)
      by_name[report.table] = std::move(report);
  }
  replicator->save();
  return by_name | std::views::values | std::ranges::to<std::vector>();
}

std::vector<CheckReport> Group::check(const CheckOptions& options, Observer& observer) {
  const std::optional<GroupRecord> record = epoch_log_.read().record;
  if (!record || options.scrub)
    return replicator_for(record.value_or(GroupRecord{}))
        ->check({.depth = options.depth, .scrub = options.scrub}, observer);
  const std::shared_ptr<GroupReplicator> replicator = replicator_for(epoch_log_.confirm());
  replicator->adopt_stored_progress();
  return replicator->check(options, observer);
}

}  // namespace serac
