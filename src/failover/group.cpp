#include "failover/group.h"

#include <algorithm>

#include "base/deadline.h"
#include "base/stop.h"
#include "failover/stranded.h"

namespace serac {
namespace {

constexpr double kHoldPollSeconds = 0.02;
constexpr std::int64_t kLongestWatchMs = 1000;

}  // namespace

Group::Group(FailoverGroup config, Observer& observer)
    : config_(std::move(config)), observer_(observer), ledger_(config_) {}

std::shared_ptr<Relay> Group::relay_for(const GroupRecord& record) {
  const std::scoped_lock lock(mutex_);
  if (relay_ && relay_->record().epoch > record.epoch) fail(Fault::kTransient, "the group has switched");
  if (relay_ && relay_->record().epoch == record.epoch && relay_->record().primary == record.primary)
    return relay_;
  if (relay_) relay_->retirement().request_stop();
  queue_ = nullptr;
  return relay_ = std::make_shared<Relay>(config_, ledger_, record, observer_);
}

void Group::refresh() {
  const Ledger::View view = ledger_.read();
  if (!view.record) return;
  const std::shared_ptr<Relay> relay = relay_for(*view.record);
  failure_of([&] {
    run_within(Ledger::kLeaseSeconds, "reading the group's record", [&] {
      relay->read_stored_timestamp();
      Json stranded = list_stranded(ledger_, view.record->secondary_state == SecondaryState::kReady);
      const std::scoped_lock lock(mutex_);
      stranded_ = std::move(stranded);
    });
  });
}

void Group::keep_watch() {
  watch_ = in_background([this] {
    for (;; sleep_seconds(static_cast<double>(std::min(config_.poll_ms, kLongestWatchMs)) / 1000)) {
      failure_of([&] {
        refresh();
        if (ledger_.last_view().record) ledger_.mend();
      });
    }
  });
}

Json Group::status() {
  const Ledger::View view = ledger_.last_view();
  const GroupRecord record = view.record.value_or(GroupRecord{});
  Json sites = Json::array();
  for (std::size_t index = 0; index < 2; ++index)
    sites.push_back(
        Json::object({{"catalog", ledger_.site(index).name()}, {"error", view.errors.at(index)}}));
  const std::scoped_lock lock(mutex_);
  const std::int64_t through_ms =
      relay_ && relay_->record().epoch == record.epoch && !view.is_split ? relay_->stored_timestamp_ms() : 0;
  return Json::object(
      {{"epoch", record.epoch},
       {"primary", ledger_.site(record.primary).name()},
       {"secondary", ledger_.site(record.secondary()).name()},
       {"state", !view.record     ? "new"
                 : view.is_split  ? "split"
                 : view.is_held() ? "switching"
                                  : "serving"},
       {"secondary_state", name_of(record.secondary_state)},
       {"commit", config_.synchronous ? "synchronous" : "asynchronous"},
       {"synchronous_now", config_.synchronous && record.secondary_state != SecondaryState::kAway},
       {"replicated_through_ms", through_ms > 0 ? Json(through_ms) : Json()},
       {"covers", config_.data == DataChoice::kShared ? "metadata" : "data"},
       {"sites", std::move(sites)},
       {"stranded", stranded_}});
}

Roles Group::roles() {
  const GroupRecord record = ledger_.confirm();
  return {ledger_.site(record.primary), ledger_.site(record.secondary())};
}

GroupRecord Group::wait_out_hold() {
  for (;; sleep_seconds(kHoldPollSeconds)) {
    if (GroupRecord record = ledger_.confirm(); record.holder.empty()) return record;
  }
}

void Group::replicate_now(Relay& relay, const Change& change) {
  std::vector<TableReport> reports;
  reports.reserve(change.tables.size());
  for (const TableId& id : change.tables) reports.push_back(relay.carry(id, {}));
  if (!change.dropped.empty()) {
    // A listing from before the drop may have marked the table as present again.
    relay.look_at_primary();
    relay.drop_gone({});
  }
  if (change.namespaces) relay.align_namespaces();
  for (const TableReport& report : reports) {
    if (report.status == TableStatus::kFailed) throw Error(Fault::kFailed, report.error);
    if (report.metadata_location.empty())
      fail(Fault::kFailed, "{} has been dropped or renamed meanwhile", report.table);
  }
  for (const TableId& id : change.dropped) {
    const TableProgress table = relay.tally().of(id);
    if (table.is_gone) fail(Fault::kFailed, "the secondary still has {}. {}", id.to_string(), table.error);
  }
  // After a hard failover, what has just been replicated may be the state that displaced this change.
  ledger_.confirm_epoch_at(relay.record().secondary(), relay.record().epoch);
}

void Group::write(const std::function<Change(const Roles&)>& work) {
  Gate::Pass pass;
  GroupRecord record;
  do {
    pass = gate_.enter();
    record = ledger_.confirm();
    if (record.holder.empty()) break;
    pass.reset();
    sleep_seconds(kHoldPollSeconds);
  } while (true);
  const std::shared_ptr<Relay> relay = relay_for(record);
  const Change change = work({ledger_.site(record.primary), ledger_.site(record.secondary())});
  const bool is_synchronous = config_.synchronous && record.secondary_state != SecondaryState::kAway;
  try {
    for (const TableId& id : change.dropped) relay->expect_drop(id);
    if (is_synchronous) {
      run_within(static_cast<double>(config_.timeout_ms) / 1000, "replicating it",
                 [&] { replicate_now(*relay, change); });
    } else if (const std::scoped_lock lock(mutex_);
               queue_ != nullptr && ledger_.last_view().errors.at(record.secondary()).empty()) {
      for (const TableId& id : change.tables) queue_->add(id, WorkQueue::Urgency::kChanged);
    }
    // Another instance's switch drains all that was committed before its hold, and perhaps no more.
    if (wait_out_hold().epoch != record.epoch) fail(Fault::kTransient, "the group has switched meanwhile");
  } catch (const Error& error) {
    fail(Fault::kCommitUnknown, "the change has reached {}, and perhaps not {}: {}",
         ledger_.site(record.primary).name(), ledger_.site(record.secondary()).name(), error.what());
  }
}

std::vector<CheckReport> Group::check(const CheckOptions& options, Observer& observer) {
  if (!ledger_.read().record) return relay_for({})->check({options.depth}, observer);
  const std::shared_ptr<Relay> relay = relay_for(ledger_.confirm());
  relay->adopt_stored_progress();
  return relay->check(options, observer);
}

}  // namespace serac
