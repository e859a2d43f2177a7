#include "failover/ledger.h"

#include <future>

#include "base/deadline.h"
#include "base/stop.h"

namespace serac {
namespace {

// A hard failover must not wait long for a dead site, nor a slow one fail its writers.
constexpr double kBriefSeconds = 2;
constexpr double kPatientSeconds = 10;

}  // namespace

Ledger::View Ledger::last_view() const {
  const std::scoped_lock lock(mutex_);
  return view_;
}

void Ledger::note(std::size_t index, const Site::Head& head, double as_of_seconds) {
  const std::scoped_lock lock(mutex_);
  // A slow read may arrive after a later one.
  if (as_of_seconds < read_at_seconds_.at(index) && head.number <= heads_.at(index).number) return;
  read_at_seconds_.at(index) = as_of_seconds;
  view_.errors.at(index).clear();
  heads_.at(index) = head;
  if (head.record && (!view_.record || head.record->is_after(*view_.record))) {
    view_.record = head.record;
    changed_at_seconds_ = steady_seconds();
  }
  const auto& first = heads_[0].record;
  const auto& second = heads_[1].record;
  view_.is_split = first && second && first->epoch == second->epoch && first->primary != second->primary;
}

void Ledger::read_site(std::size_t index, double seconds) {
  const auto failure = failure_of([&] {
    run_within(seconds, "reading the group's record", [&] {
      const double start_seconds = steady_seconds();
      const Site::Head head = site(index).read_head();
      const std::optional<GroupRecord> known = last_view().record;
      if (!head.record && known &&
          (known->secondary_state != SecondaryState::kNew || known->primary == index))
        site(index).throw_if_vanished();
      note(index, head, start_seconds);
    });
  });
  const std::scoped_lock lock(mutex_);
  if (failure) view_.errors.at(index) = *failure;
}

Ledger::View Ledger::read() {
  const bool is_first = !last_view().record;
  auto other = std::async(std::launch::async, [this, stop = current_stop_token()] {
    const StopScope stoppable(stop);
    read_site(1, kBriefSeconds);
  });
  read_site(0, kBriefSeconds);
  other.get();
  // Only one site's record tells that the other should have one.
  for (std::size_t index = 0; is_first && index < 2; ++index) {
    if (const View view = last_view(); view.record && view.errors.at(index).empty())
      read_site(index, kBriefSeconds);
  }
  return last_view();
}

bool Ledger::has_hold_lapsed() const {
  const std::scoped_lock lock(mutex_);
  return view_.is_held() && steady_seconds() - changed_at_seconds_ > kLeaseSeconds;
}

Ledger::View Ledger::maintain() {
  View view = read();
  if (!view.record && view.errors[0].empty()) {
    // Not knowing what the other site says, a lost warehouse would pass for a new one.
    if (!view.errors[1].empty()) site(0).throw_if_vanished();
    site(0).append({}, GroupRecord{});
    view = read();
  }
  return mend();
}

Ledger::View Ledger::mend() {
  View view = last_view();
  if (!view.record || view.is_split) return view;
  const GroupRecord record = *view.record;
  if (has_hold_lapsed()) {
    failure_of([&] { advance(record, record.next_turn(), record.primary); });
    return last_view();
  }
  for (std::size_t index = 0; index < 2; ++index) {
    const Site::Head head = [&] {
      const std::scoped_lock lock(mutex_);
      return heads_.at(index);
    }();
    // A hold concerns the primary alone.
    if (!view.errors.at(index).empty() || view.is_held() || (head.record && !record.is_after(*head.record)))
      continue;
    failure_of([&] {
      run_within(kBriefSeconds, "writing the group's record", [&] { site(index).append(head, record); });
    });
    read_site(index, kBriefSeconds);
  }
  return last_view();
}

GroupRecord Ledger::confirm() {
  View view = last_view();
  const std::optional<GroupRecord> before = view.record;
  if (before) read_site(before->primary, kPatientSeconds);
  view = last_view();
  if (!before || !view.record || view.is_split || view.record->epoch != before->epoch ||
      !view.errors.at(before->primary).empty() || has_hold_lapsed())
    view = maintain();
  if (view.is_split) {
    fail(Fault::kTransient,
         "both sites take themselves for the primary, after a network partition; choose one with failover "
         "--hard --to CATALOG");
  }
  const std::size_t primary = view.record.value_or(GroupRecord{}).primary;
  if (!view.record || !view.errors.at(primary).empty())
    fail(Fault::kTransient, "the primary, {}, does not answer: {}", site(primary).name(),
         view.errors.at(primary));
  return *view.record;
}

void Ledger::confirm_epoch_at(std::size_t index, std::int64_t epoch) {
  read_site(index, kPatientSeconds);
  const View view = last_view();
  if (!view.errors.at(index).empty())
    fail(Fault::kTransient, "{} does not answer: {}", site(index).name(), view.errors.at(index));
  if (view.is_split || view.record.value_or(GroupRecord{}).epoch != epoch)
    fail(Fault::kTransient, "the group has switched");
}

bool Ledger::advance(const GroupRecord& present, const GroupRecord& next, std::size_t arbiter) {
  const Site::Head head = site(arbiter).read_head();
  const bool won = !(head.record && head.record->is_after(present)) && site(arbiter).append(head, next);
  note(arbiter, won ? Site::Head{head.number + 1, next} : site(arbiter).read_head(), steady_seconds());
  return won;
}

}  // namespace serac
