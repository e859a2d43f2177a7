#pragma once

#include <atomic>

#include "engine/look_schedule.h"
#include "failover/secondary_tables.h"

namespace serac {

// The replication of one epoch, from its primary to its secondary. Thread-safe. Each of its mutexes keeps
// one kind of call from overlapping itself; `dropping_` is taken before `looking_`, and `reporting_` last.
class GroupReplicator {
 public:
  GroupReplicator(const FailoverGroup& group, EpochLog& epoch_log, const GroupRecord& record,
                  Observer& observer);

  const GroupRecord& record() const { return record_; }
  ProgressTracker& tracker() { return tracker_; }
  const ProgressTracker& tracker() const { return tracker_; }
  SecondaryTables& secondary() { return secondary_; }
  // Fires when a later epoch has begun.
  std::stop_source& retirement() { return retirement_; }
  // Throws kTransient if that ends `work`.
  void until_switch(const std::function<void()>& work);

  // These write nothing.
  void adopt_stored_progress();
  void look_at_primary();
  // The same for a poll, in which quiet tables take turns. Returns the time through which all are known.
  Moment poll_primary();
  // The next poll asks for these, whether or not it is their turn.
  void note_written(const std::vector<TableId>& ids);
  // It asks the primary only to warn of tables that the secondary alone has. Returns how many tables took a
  // request of their own.
  std::size_t look_at_secondary(bool may_ask_primary = true);

  // The tables of `progress`, and the group's in that catalog, that cannot be read there, with the reasons.
  std::map<TableId, std::string> find_unreadable(const Catalog& catalog, const GroupProgress& progress);

  // Brings one name up to date, following a rename. Empty for a table that is gone, and waits for drop_gone.
  std::optional<TableReport> update(const TableId& id, const OperationOptions& options);
  // The same for a caller other than the reconciler: it tells the observer.
  TableReport update_and_report(const TableId& id, const OperationOptions& options);
  std::vector<TableReport> drop_gone(const OperationOptions& options);
  void align_namespaces();
  // All of the above, for whatever is behind.
  std::vector<TableReport> catch_up(const OperationOptions& options);
  // Stores the progress at both sites. The secondary must take it.
  void save();
  // Reads the replication timestamp that was last stored, by any instance.
  void read_stored_timestamp();
  std::int64_t stored_timestamp_ms() const { return stored_through_ms_; }

  std::vector<CheckReport> check(const CheckOptions& options, Observer& observer);

 private:
  std::vector<Selected> tables_in(const Catalog& catalog) const;
  ProgressTracker::Listing list(const Catalog& catalog) { return locate(catalog, tables_in(catalog)); }
  ProgressTracker::Listing locate(const Catalog& catalog, std::vector<Selected> tables);
  void note_primary(ProgressTracker::Listing listing, const Moment& start,
                    const std::optional<Moment>& complete_to);
  CheckReport check_shared(const TableId& id) const;

  EpochLog& epoch_log_;
  const GroupRecord record_;
  const Selection selection_;
  TransferResources resources_;
  const Route route_;
  const std::unique_ptr<const Catalog> polled_primary_ = route_.source.for_polling();
  const Route polled_{polled_primary_ ? *polled_primary_ : route_.source, route_.target, route_.settings,
                      resources_, route_.observer};
  ProgressTracker tracker_;
  SecondaryTables secondary_{route_, selection_, epoch_log_, record_, tracker_};
  std::stop_source retirement_;
  std::atomic<std::int64_t> stored_through_ms_ = 0;

  std::timed_mutex looking_;  // Guards the looks.
  LookSchedule looks_;
  std::mutex noting_;
  std::set<TableId> written_;
  std::timed_mutex dropping_;
  std::timed_mutex aligning_;
  std::timed_mutex saving_;
  std::array<std::string, 2> saved_lists_;
  // No listing may mark a table as behind between the tracker calling it current and the observer hearing so.
  std::mutex reporting_;
};

// Tables that serac has set aside belong to their site, not to the group.
bool is_in_group(const Selection& selection, const TableId& id);

}  // namespace serac
