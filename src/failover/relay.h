#pragma once

#include <atomic>
#include <set>

#include "failover/ledger.h"
#include "failover/tally.h"
#include "replicate/operation.h"
#include "table/selection.h"

namespace serac {

// The replication of one epoch, from its primary to its secondary. Thread-safe.
class Relay {
 public:
  Relay(const FailoverGroup& group, Ledger& ledger, const GroupRecord& record, Observer& observer);

  const GroupRecord& record() const { return record_; }
  Tally& tally() { return tally_; }
  // Fires when a later epoch has begun.
  std::stop_source& retirement() { return retirement_; }

  // These three write nothing.
  void adopt_stored_progress();
  void look_at_primary();
  // It asks the primary only to warn of tables that the secondary alone has.
  void look_at_secondary(bool may_ask_primary = true);

  // Brings one name up to date, following a rename. A table that is gone waits for drop_gone.
  TableReport carry(const TableId& id, const OperationOptions& options);
  std::vector<TableReport> drop_gone(const OperationOptions& options);
  // Such a drop counts towards no mass deletion.
  void expect_drop(const TableId& id);
  void align_namespaces();
  // All of the above, for whatever is behind.
  std::vector<TableReport> catch_up(const OperationOptions& options);
  // Stores the progress at both sites. The secondary must take it.
  void save();
  // Reads the replication timestamp that was last stored, by any instance.
  void read_stored_timestamp();
  std::int64_t stored_timestamp_ms() const { return stored_through_ms_; }

  // Until the secondary is ready, what it alone has is stranded, and is set aside unasked.
  bool sets_aside() const;
  // Whether a failing table may still hold stranded commits at the secondary.
  bool is_yet_to_set_aside() const;

  std::vector<CheckReport> check(const CheckOptions& options, Observer& observer);

 private:
  Tally::Listing list(const Catalog& catalog);
  // Throws kTransient if this instance knows of a later epoch, whose primary this relay would write to.
  void require_own_epoch() const;
  std::optional<CatalogEntry> load_secondary(const TableId& id);
  // Whether the secondary's table holds nothing that the primary has not had.
  bool is_replicated_state(const TableId& id, const CatalogEntry& entry) const;
  bool follow_rename(const TableId& id, const std::string& uuid);
  void park(const TableId& name);
  TableReport replace(TablePair pair, OperationOptions options);
  TableReport replicate(TablePair pair, const OperationOptions& options);
  void set_aside(const TableId& id, const CatalogEntry& entry);
  TableReport drop(const TableId& id, const OperationOptions& options, bool may_drop);
  CheckReport check_shared(const TableId& id) const;

  Ledger& ledger_;
  const GroupRecord record_;
  const Selection selection_;
  TransferResources resources_;
  const Route route_;
  Tally tally_;
  std::stop_source retirement_;
  std::atomic<std::int64_t> stored_through_ms_ = 0;

  std::timed_mutex looking_;
  std::timed_mutex renaming_;
  std::timed_mutex dropping_;
  std::timed_mutex aligning_;
  std::timed_mutex saving_;
  std::array<std::string, 2> saved_lists_;
  std::mutex expecting_;
  std::set<TableId> expected_drops_;
};

// Tables that serac has set aside belong to their site, not to the group.
bool is_in_group(const Selection& selection, const TableId& id);

}  // namespace serac
