#include <algorithm>
#include <ranges>
#include <utility>

#include "base/deadline.h"
#include "base/stop.h"
#include "failover/group.h"
#include "table/permits.h"

namespace serac {
namespace {

constexpr std::int64_t kLookAtSecondaryEveryMs = 10'000;
// By then, clients that refreshed across a switch have deleted what they will.
constexpr double kSecondCheckAfterSeconds = 60;
constexpr int kRejoinPasses = 3;

bool has_failure(const std::vector<TableReport>& reports) {
  return std::ranges::contains(reports, TableStatus::kFailed, &TableReport::status);
}

}  // namespace

void Group::set_secondary_state(const Relay& relay, SecondaryState from, SecondaryState to) {
  for (;;) {
    const GroupRecord record = wait_out_hold();
    if (record.epoch != relay.record().epoch || record.secondary_state != from) return;
    GroupRecord next = record.next_turn();
    next.secondary_state = to;
    if (ledger_.advance(record, next, record.primary)) break;
  }
  ledger_.mend();
}

void Group::report_damage(const std::vector<CheckReport>& reports) {
  for (const CheckReport& report : reports) {
    if (!report.repaired.empty())
      observer_.warned(
          cat("repaired {} of {} in the secondary", count_of(report.repaired.size(), "file"), report.table));
    if (!is_acceptable(report, JobMode::kContinuous))
      observer_.warned(cat("the secondary's {} is not sound: {}", report.table,
                           report.problems.empty() ? report.error : report.problems.front().reason));
  }
}

std::vector<TableReport> Group::rejoin(Relay& relay) {
  const auto lock = lock_unless_stopped(rejoining_);
  const auto state = [&] { return ledger_.confirm().secondary_state; };
  const SecondaryState first = state();
  if (first == SecondaryState::kReady) return {};
  ledger_.confirm_epoch_at(relay.record().secondary(), relay.record().epoch);
  ledger_.mend();
  relay.adopt_stored_progress();
  relay.look_at_secondary();
  relay.tally().doubt_all();
  std::vector<TableReport> reports = relay.catch_up({});
  for (int passes = 1; passes < kRejoinPasses && first != SecondaryState::kNew && has_failure(reports);
       ++passes) {
    std::erase_if(reports, [](const TableReport& report) { return report.status == TableStatus::kFailed; });
    reports.append_range(relay.catch_up({}));
  }
  // A table that still fails does not keep the site away; a site that has gone away again does.
  relay.look_at_secondary();
  set_secondary_state(relay, SecondaryState::kNew, SecondaryState::kReady);
  set_secondary_state(relay, SecondaryState::kAway, SecondaryState::kUnverified);
  if (state() == SecondaryState::kUnverified) {
    if (first == SecondaryState::kAway) relay.catch_up({});
    Observer silent;
    report_damage(relay.check({.repair = true}, silent));
    refresh();
    // At a ready secondary, stranded commits would pass for an intruder's.
    if (!relay.is_yet_to_set_aside())
      set_secondary_state(relay, SecondaryState::kUnverified, SecondaryState::kReady);
  }
  relay.save();
  return reports;
}

std::vector<TableReport> Group::catch_up(const OperationOptions& options) {
  const std::shared_ptr<Relay> relay = relay_for(ledger_.confirm());
  std::map<std::string, TableReport> by_name;
  for (TableReport& report : rejoin(*relay)) by_name[report.table] = std::move(report);
  relay->adopt_stored_progress();
  relay->look_at_secondary();
  if (by_name.empty()) relay->tally().doubt_all();
  for (TableReport& report : relay->catch_up(options)) {
    if (report.status != TableStatus::kUnchanged || by_name[report.table].status == TableStatus::kFailed)
      by_name[report.table] = std::move(report);
  }
  relay->save();
  return by_name | std::views::values | std::ranges::to<std::vector>();
}

void Group::follow_epoch(Relay& relay, const OperationOptions& options, bool has_just_switched) {
  const double poll_seconds = static_cast<double>(config_.poll_ms) / 1000;
  Permits permits(options, config_.retention.grace_ms);
  WorkQueue queue([&](const TableId& id) {
    return permits.run(id, [&](const OperationOptions& allowed) {
      return relay.carry(id, allowed).status != TableStatus::kFailed;
    });
  });
  const auto offer_queue = [&](WorkQueue* offered) {
    const std::scoped_lock lock(mutex_);
    queue_ = offered;
  };
  const std::shared_ptr<void> withdraw(nullptr, [&](void*) { offer_queue(nullptr); });
  const std::jthread rejoiner = in_background([&] {
    const auto rejoin_until_ready = [&] {
      for (rejoin(relay); relay.sets_aside(); rejoin(relay)) {
        do {
          sleep_seconds(poll_seconds);
        } while (relay.is_yet_to_set_aside());
      }
    };
    std::string told;
    while (const auto failure = failure_of(rejoin_until_ready)) {
      if (std::exchange(told, *failure) != *failure)
        observer_.warned("the secondary cannot rejoin yet: " + *failure);
      sleep_seconds(poll_seconds);
    }
    if (!has_just_switched) return;
    sleep_seconds(kSecondCheckAfterSeconds);
    Observer silent;
    if (const auto failure = failure_of([&] { report_damage(relay.check({.repair = true}, silent)); }))
      observer_.warned("the second check of the secondary failed: " + *failure);
  });

  OperationOptions for_drops = options;
  for (std::int64_t secondary_seen_ms = 0;; sleep_seconds(poll_seconds)) {
    const auto failure = failure_of([&] {
      ledger_.confirm();
      ledger_.confirm_epoch_at(relay.record().secondary(), relay.record().epoch);
      if (secondary_seen_ms == 0) {
        relay.adopt_stored_progress();
        relay.tally().doubt_all();
        offer_queue(&queue);
      }
      if (now_ms() - secondary_seen_ms >= kLookAtSecondaryEveryMs) {
        relay.look_at_secondary();
        secondary_seen_ms = now_ms();
      }
      relay.look_at_primary();
      for (const TableId& id : relay.tally().behind(false)) {
        observer_.queued(id.to_string());
        queue.add(id, WorkQueue::Urgency::kChanged);
      }
      relay.drop_gone(for_drops);
      for_drops.spend();
      relay.align_namespaces();
      relay.save();
    });
    observer_.polled(relay.tally().progress().looked_ms, failure.value_or(""));
  }
}

void Group::follow(const OperationOptions& options) {
  OperationOptions leave = options;
  for (bool is_first = true;; is_first = false) {
    std::shared_ptr<Relay> relay;
    while (const auto failure = failure_of([&] { relay = relay_for(ledger_.confirm()); })) {
      observer_.polled(0, *failure);
      sleep_seconds(static_cast<double>(config_.poll_ms) / 1000);
    }
    const bool has_just_switched =
        !is_first || relay->record().secondary_state == SecondaryState::kUnverified;
    run_until(relay->retirement().get_token(),
              [&] { follow_epoch(*relay, leave.spend(), has_just_switched); });
  }
}

}  // namespace serac
