#include "replicate/follower.h"

#include <algorithm>
#include <atomic>
#include <ranges>

#include "base/error.h"
#include "base/retry.h"
#include "base/stop.h"
#include "replicate/drops.h"
#include "replicate/renames.h"
#include "table/permits.h"
#include "table/watcher.h"
#include "table/work_queue.h"

namespace serac {
namespace {

constexpr std::int64_t kLookAtTargetEveryMs = kMinuteMs;
// A table that is renamed by way of another name is gone for a moment.
constexpr std::int64_t kDropAfterMs = 2000;
constexpr std::int64_t kLookAgainMs = 5000;

std::int64_t clean_up_interval_ms(const Retention& retention) {
  return retention.retain_ms > 0 ? std::min(retention.grace_ms, retention.retain_ms) : retention.grace_ms;
}

class Follower {
 public:
  Follower(const Route& route, const Selection& selection, const OperationOptions& options)
      : route_(route),
        selection_(selection),
        permits_(options, clean_up_interval_ms(route.settings.retention)),
        watcher_(route.source, selection, route.resources.pool(), route.observer),
        may_drop_many_(options.confirm_deletions),
        queue_([this](const TableId& id) {
          return permits_.run(id, [&](const OperationOptions& allowed) { return replicate(id, allowed); });
        }) {}

  void run(std::int64_t poll_ms) {
    for (int failures = 0;;) {
      const std::int64_t start_ms = now_ms();
      const std::optional<std::string> error = failure_of([&] { poll(); });
      if (!error) look_at_target();
      route_.observer.polled(vouched_ms_, error.value_or(target_error_));
      if (!error) {
        if (const auto failure = failure_of([&] { handle_drops(); })) route_.observer.warned(*failure);
      }
      failures = error ? failures + 1 : 0;
      if (error)
        RetryPolicy{.first_wait_seconds = 0.5, .longest_wait_seconds = 10}.wait_before_retry(failures);
      sleep_seconds(static_cast<double>(std::max<std::int64_t>(start_ms + poll_ms - now_ms(), poll_ms / 2)) /
                    1000);
    }
  }

 private:
  struct Table {
    std::string replica_location;  // Empty unless it was up to date, and has not changed since.
    bool deletion_held = false;
  };

  void poll() {
    const Watcher::Changes changes = watcher_.poll();
    const bool is_first = std::exchange(is_first_poll_, false);
    for (const TableId& id : changes.gone) {
      queue_.remove(id);
      permits_.forget(id);
      route_.observer.vanished(id.to_string(), false);
      const std::scoped_lock lock(mutex_);
      tables_.erase(id);
      may_have_orphans_ = true;
      look_for_drops_ms_ = now_ms() + kDropAfterMs;
    }
    enqueue(changes.changed, is_first ? WorkQueue::Urgency::kRoutine : WorkQueue::Urgency::kChanged);
    vouched_ms_ = std::max(vouched_ms_, changes.complete_to_ms);
  }

  // All at once, so that of two tables that have swapped names neither counts as up to date.
  void enqueue(const std::vector<TableId>& ids, WorkQueue::Urgency urgency) {
    const std::scoped_lock lock(mutex_);
    for (const TableId& id : ids) {
      tables_[id].replica_location.clear();
      route_.observer.queued(id.to_string());
      queue_.add(id, urgency);
    }
  }

  void handle_drops() {
    if (now_ms() < look_for_drops_ms_) return;
    const bool is_settled = queue_.is_idle() && !has_table_without_replica();
    look_for_drops_ms_ = now_ms() + kLookAgainMs;
    for (const TableReport& report : handle_dropped_tables(
             route_, selection_, table_ids(false), {.is_settled = is_settled, .confirmed = may_drop_many_})) {
      route_.observer.finished(report);
    }
    if (!is_settled) return;
    may_drop_many_ = false;
    look_for_drops_ms_ = now_ms() + kHourMs;
  }

  bool has_table_without_replica() {
    const std::scoped_lock lock(mutex_);
    return std::ranges::any_of(tables_,
                               [&](const auto& pair) { return !permits_.has_succeeded(pair.first); });
  }

  void look_at_target() {
    if (now_ms() < look_at_target_ms_) return;
    const auto failure = failure_of([&] { enqueue(tables_needing_a_look(), WorkQueue::Urgency::kRoutine); });
    target_error_ = failure ? "the target: " + *failure : "";
    look_at_target_ms_ =
        now_ms() + std::min(failure ? kLookAgainMs : kLookAtTargetEveryMs, permits_.tidy_every_ms());
  }

  // Those whose replica someone else has changed or dropped, or whose clean-up is due.
  std::vector<TableId> tables_needing_a_look() {
    std::map<TableId, std::string> replicas;
    for (Selected& table : selection_.neighbours(route_.target))
      replicas[table.id] = std::move(table.metadata_location);
    const std::scoped_lock lock(mutex_);
    std::vector<TableId> found;
    for (const auto& [id, table] : tables_) {
      if (table.replica_location.empty()) continue;
      const auto replica = replicas.find(id);
      const bool differs = replica == replicas.end() ||
                           (!replica->second.empty() && replica->second != table.replica_location);
      if (differs || permits_.is_clean_up_due(id)) found.push_back(id);
    }
    return found;
  }

  std::set<TableId> table_ids(bool only_up_to_date) {
    const std::scoped_lock lock(mutex_);
    std::set<TableId> ids;
    for (const auto& [id, table] : tables_) {
      if (!only_up_to_date || !table.replica_location.empty()) ids.insert(id);
    }
    return ids;
  }

  Renames follow_rename(const TablePair& pair) {
    const std::string uuid = uuid_of(pair.source.metadata);
    if (uuid.empty() || (pair.target && uuid_of(pair.target->metadata) == uuid) ||
        !route_.target.abilities().rename)
      return {};
    const std::scoped_lock one_at_a_time(renaming_);
    if (!has_seen_target_ && !selection_.neighbours(route_.target).empty()) may_have_orphans_ = true;
    has_seen_target_ = true;
    // A first copy into an empty target need not look for old names a thousand times.
    if (!may_have_orphans_ && !pair.target) return {};
    may_have_orphans_ = true;
    return follow_renames(route_, selection_, {{pair.names.source, uuid}}, table_ids(true), false);
  }

  bool replicate(const TableId& id, const OperationOptions& options) {
    TableReport report{.table = id.to_string(), .start_ms = now_ms()};
    const auto failure = failure_of([&] {
      std::optional<TablePair> pair = TablePair::load(route_, {id, id});
      const Renames renames = follow_rename(*pair);
      if (!renames.failures.empty()) fail(Fault::kFailed, "{}", renames.failures.begin()->second);
      // Another table's rename may also have changed what has this name.
      if (!renames.old_names.empty() ||
          (pair->target && uuid_of(pair->target->metadata) != uuid_of(pair->source.metadata)))
        pair.reset();
      report = replicate_table(route_, {id, id}, options, std::move(pair));
      renames.mention_in(report, id);
    });
    if (failure) report.error = *failure;
    const bool succeeded = report.status != TableStatus::kFailed;

    const std::scoped_lock lock(mutex_);
    const auto table = tables_.find(id);
    if (table == tables_.end()) return true;
    report.changed_since = queue_.is_waiting(id);
    if (succeeded && !report.changed_since) table->second.replica_location = report.metadata_location;
    if (succeeded && options.clean_up) table->second.deletion_held = report.deletion_held;
    report.deletion_held = table->second.deletion_held;
    route_.observer.finished(report);
    return succeeded;
  }

  const Route& route_;
  const Selection& selection_;
  Permits permits_;

  // For the polling thread alone.
  Watcher watcher_;
  bool is_first_poll_ = true;
  std::int64_t vouched_ms_ = 0;
  bool may_drop_many_;
  std::int64_t look_for_drops_ms_ = 0;
  std::int64_t look_at_target_ms_ = 0;
  std::string target_error_;

  std::mutex renaming_;
  bool has_seen_target_ = false;
  std::atomic<bool> may_have_orphans_ = false;
  std::mutex mutex_;
  std::map<TableId, Table> tables_;
  WorkQueue queue_;  // Last, so that its workers end first.
};

}  // namespace

void follow_tables(const Route& route, const Selection& selection, const OperationOptions& options,
                   std::int64_t poll_ms) {
  Follower(route, selection, options).run(poll_ms);
}

}  // namespace serac
