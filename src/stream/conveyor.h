#pragma once

#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "stream/sink/sink.h"
#include "table/observer.h"
#include "table/operation_options.h"

namespace serac::stream {

// Changes that have passed one stage and not the next.
struct Backlog {
  void add(std::uint64_t count, std::int64_t source_ms);

  std::uint64_t changes = 0;
  std::int64_t oldest_ms = 0;
};

// One table's way through a stream.
struct Lane {
  TableId id;
  std::string source;          // schema.table
  std::unique_ptr<Sink> sink;  // Null while the table fails.
  bool is_open = false;        // It takes changes.
  bool is_held = false;        // Another thread has the members below, and `sink`.
  bool may_publish = true;
  Restorer restore;
  std::set<std::string> warnings;          // For the next report.
  std::set<std::string> lasting_warnings;  // For every report.

  ChangeBatch batch;
  Backlog read;
  std::int64_t read_lag_ms = 0;  // Of the oldest of those, when it was read.
  Backlog staged;
  std::int64_t staged_through_ms = 0;
  std::int64_t committed_ms = 0;
  std::int64_t looked_ms = 0;
  std::int64_t tidied_ms = 0;

  Error error{Fault::kFailed, ""};  // The latest.
  int failures = 0;                 // In a row.
  std::int64_t retry_ms = 0;
  TableReport outcome;  // Of the whole run.
};

// What the two kinds of source share: it takes each table's changes to staging and on to main, on
// time, and reports on them. A table that fails is closed, and wants a new session after a while.
// For one thread, except that different lanes may be worked on at once.
class Conveyor {
 public:
  Conveyor(const Stream& stream, OperationOptions options, bool runs_once, Observer& watcher);

  Lane& lane(const TableId& id, const std::string& source);
  // Forgets the other lanes. Their tables stay as they are.
  void keep_only(const std::set<TableId>& ids);
  bool may_try(const Lane& lane) const;
  // Gives the lane a sink that stands where its table does, and no changes. It stays closed.
  void prepare(Lane& lane);
  static void open(Lane& lane);
  // Runs `work`, and closes the lane if that fails.
  bool attempt(Lane& lane, const std::function<void()>& work);
  void for_each(const std::vector<Lane*>& chosen, const std::function<void(Lane&)>& work);
  std::vector<Lane*> open_lanes();

  void add(Lane& lane, Change change, std::int64_t source_ms);
  // Writes the lane's batch to files, which the next staging commits.
  static void flush(Lane& lane);
  bool is_staging_due() const;
  // The source had no other changes before `through_ms`, nor before each lane's position.
  void stage(const std::function<std::string(const Lane&)>& position_of, std::int64_t through_ms,
             bool is_last);
  void publish_if_due(bool is_last);
  void publish(Lane& lane, OperationType type);
  void report_nothing_new(Lane& lane, TableStatus status = TableStatus::kUnchanged);

  bool wants_new_session();
  std::vector<TableReport> outcomes() const;

  const Stream& job;
  const bool is_once;
  Observer& observer;
  const std::unique_ptr<Catalog> catalog;
  ThreadPool pool;
  std::map<TableId, Lane> lanes;
  bool reloads_damaged = false;  // The source can load a table again.

 private:
  bool is_soon_mended(const Lane& lane) const;
  void pass(Stage stage, const Lane& lane, const Backlog& backlog);
  void report(Lane& lane, TableReport report);
  void look_after(Lane& lane, bool is_last);

  const OperationOptions options_;
  std::uint64_t waiting_changes_ = 0;
  std::uint64_t waiting_bytes_ = 0;
  std::int64_t staged_ms_ = now_ms();
  std::int64_t published_ms_ = now_ms();
};

// Runs `session` until it returns true, which it does when a run that is to end has caught up. A run
// that goes on outlasts every failure but a mistake in its settings.
std::vector<TableReport> run_sessions(Conveyor& conveyor, const std::function<bool()>& session);

// The Iceberg table of a source's schema and table.
TableId target_of(const Stream& job, const std::string& schema, const std::string& table);

std::size_t stream_threads();

}  // namespace serac::stream
