#include "failover/hold.h"

#include "base/deadline.h"
#include "base/hash.h"
#include "base/stop.h"

namespace serac {

Hold::Hold(Ledger& ledger, GroupRecord record)
    : ledger_(ledger), holder_(random_uuid()), held_(std::move(record)) {
  renew();
  renewer_ = in_background([this] {
    for (;;) {
      sleep_seconds(Ledger::kLeaseSeconds / 3);
      // A write that is cut short leaves it unknown which turn is the last.
      const StopScope shielded;
      renew();
    }
  });
}

Hold::~Hold() {
  renewer_ = {};
  if (has_ended_) return;
  const StopScope shielded;
  // If this fails, the hold lapses.
  ignoring_errors([&] {
    run_within(Ledger::kLeaseSeconds, "ending the hold",
               [&] { ledger_.advance(held_, held_.next_turn(), held_.primary); });
  });
}

void Hold::renew() {
  GroupRecord next = held_.next_turn();
  next.holder = holder_;
  if (!ledger_.advance(held_, next, held_.primary)) fail(Fault::kConflict, "another switch came first");
  held_ = next;
}

void Hold::end_with(const GroupRecord& next) {
  renewer_ = {};
  throw_if_stopped();
  const StopScope shielded;
  if (!ledger_.advance(held_, next, held_.primary))
    fail(Fault::kConflict, "another switch came first, or the hold on writes has lapsed");
  has_ended_ = true;
}

}  // namespace serac
