#pragma once

#include <thread>

#include "failover/gate.h"
#include "failover/relay.h"
#include "table/work_queue.h"

namespace serac {

// What a write through the endpoint has changed.
struct Change {
  std::vector<TableId> tables;
  std::vector<TableId> dropped;  // Or renamed away.
  bool namespaces = false;
};

// The two sites in their present roles.
struct Roles {
  Site& primary;
  Site& secondary;
};

// A failover group, as one instance of serac sees it. Thread-safe.
class Group {
 public:
  Group(FailoverGroup config, Observer& observer);

  const FailoverGroup& config() const { return config_; }
  Ledger& ledger() { return ledger_; }
  Gate& gate() { return gate_; }
  // That of `record`'s epoch. Throws kTransient if a later one has begun.
  std::shared_ptr<Relay> relay_for(const GroupRecord& record);

  // From now on, keeps reading both sites' records, so that a switch elsewhere is noticed.
  void keep_watch();
  // Reads all that status() tells.
  void refresh();
  Json status();

  // For reading. Throws kTransient if the primary is not known to answer.
  Roles roles();
  // Runs `work` on the primary once no switch holds writes. Returns when the change is as safe as
  // the group promises; if that cannot be confirmed, throws kCommitUnknown.
  void write(const std::function<Change(const Roles&)>& work);

  // Replicates whichever way the record says. Ends only by throwing kStopped.
  void follow(const OperationOptions& options);
  std::vector<TableReport> catch_up(const OperationOptions& options);
  // Makes a demoted site a sound secondary: sets aside what is stranded, then verifies and repairs.
  // Returns what it did to tables.
  std::vector<TableReport> rejoin(Relay& relay);
  std::vector<CheckReport> check(const CheckOptions& options, Observer& observer);

 private:
  GroupRecord wait_out_hold();
  void replicate_now(Relay& relay, const Change& change);
  void follow_epoch(Relay& relay, const OperationOptions& options, bool has_just_switched);
  void set_secondary_state(const Relay& relay, SecondaryState from, SecondaryState to);
  void report_damage(const std::vector<CheckReport>& reports);

  const FailoverGroup config_;
  Observer& observer_;
  Ledger ledger_;
  Gate gate_;
  std::timed_mutex rejoining_;

  std::mutex mutex_;  // Guards the next three.
  std::shared_ptr<Relay> relay_;
  WorkQueue* queue_ = nullptr;  // While it follows.
  Json stranded_ = Json::array();

  std::jthread watch_;
};

}  // namespace serac
