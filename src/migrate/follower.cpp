#include <algorithm>
#include <ranges>

#include "base/stop.h"
#include "migrate/renames.h"
#include "table/permits.h"
#include "table/work_queue.h"

namespace serac {
namespace {

// Looking for files that no event announced takes at most one part in this many of the time.
constexpr std::int64_t kRestPerLook = 10;
// In the swap idiom a name is gone for a moment.
constexpr std::int64_t kDropAfterMs = 5000;

class HiveFollower {
 public:
  HiveFollower(Migrator& migrator, const OperationOptions& options)
      : migrator_(migrator),
        job_(migrator.job),
        permits_(options, job_.retention.grace_ms),
        may_drop_many_(options.confirm_deletions),
        queue_([this](const TableId& id) {
          return permits_.run(id, [&](const OperationOptions& allowed) { return migrate(id, allowed); });
        }) {}

  void run() {
    for (;; sleep_seconds(static_cast<double>(job_.poll_ms) / 1000)) {
      const auto failure = failure_of([&] { poll(); });
      migrator_.observer.polled(oldest_look_ms(), failure.value_or(""));
    }
  }

 private:
  struct Table {
    std::int64_t looked_ms = 0;  // When its last operation began.
    std::int64_t cost_ms = 0;    // Of its last look that found nothing.
    bool is_queued = false;
    bool has_failed = false;
    bool awaits_commit = false;  // An event has told of a write, which counts once its transaction commits.
  };

  // Events only say where to look first.
  Events read_events() {
    std::optional<Events> events;
    if (!events_refused_) {
      try {
        events = migrator_.source->read_events(event_id_);
      } catch (const Error& error) {
        if (error.fault() != Fault::kDenied) throw;
        migrator_.observer.warned(cat("Hive is polled, since it refuses its events: {}", error.what()));
        events_refused_ = true;
      }
    }
    return events.value_or(Events{});
  }

  void poll() {
    const std::int64_t start_ms = now_ms();
    Events events = read_events();
    const std::vector<TableId> listed = migrator_.list();
    if (!event_id_) migrator_.warn_of_scopes_and_functions(listed);
    event_id_ = events.last_id;
    events.tables.append_range(events.written_tables);
    std::unique_lock lock(mutex_);
    listed_ms_ = start_ms;
    forget_all_but(listed);
    std::int64_t cost_ms = 0;
    for (const Table& table : tables_ | std::views::values) cost_ms += table.cost_ms;
    const std::int64_t rest_ms = std::min(job_.reconcile_ms, std::max(job_.poll_ms, kRestPerLook * cost_ms));
    for (const TableId& id : listed) {
      Table& table = tables_[id];
      const bool has_changed = (table.looked_ms == 0 && !table.is_queued) || events.has_gap ||
                               std::ranges::contains(events.tables, id);
      const bool is_due = !table.is_queued && (start_ms - table.looked_ms >= rest_ms ||
                                               (events.has_commit && table.awaits_commit));
      if (has_changed) migrator_.observer.queued(id.to_string());
      if (has_changed || is_due)
        queue_.add(id, has_changed ? WorkQueue::Urgency::kChanged : WorkQueue::Urgency::kRoutine);
      table.is_queued |= has_changed || is_due;
      table.awaits_commit = std::ranges::contains(events.written_tables, id) ||
                            (table.awaits_commit && !(events.has_commit && is_due));
    }
    const auto is_settled = [&](const Table& table) {
      return !table.has_failed && table.looked_ms > lost_ms_;
    };
    if (!has_lost_tables_ || start_ms - lost_ms_ < kDropAfterMs ||
        !std::ranges::all_of(tables_ | std::views::values, is_settled))
      return;
    lock.unlock();
    handle_dropped_tables(migrator_, listed, std::exchange(may_drop_many_, false));
    has_lost_tables_ = false;
  }

  void forget_all_but(const std::vector<TableId>& listed) {
    std::erase_if(tables_, [&](const auto& pair) {
      if (std::ranges::binary_search(listed, pair.first)) return false;
      queue_.remove(pair.first);
      migrator_.observer.vanished(pair.first.to_string(), false);
      migrator_.may_have_orphans = has_lost_tables_ = true;
      lost_ms_ = now_ms();
      return true;
    });
  }

  // Files may come without an event, so only a look vouches for a table.
  std::int64_t oldest_look_ms() {
    const std::scoped_lock lock(mutex_);
    std::int64_t oldest_ms = listed_ms_;
    for (const Table& table : tables_ | std::views::values) {
      if (table.looked_ms > 0 && !table.has_failed) oldest_ms = std::min(oldest_ms, table.looked_ms);
    }
    return oldest_ms;
  }

  bool migrate(const TableId& id, const OperationOptions& options) {
    const TableReport report = migrate_table(migrator_, id, options);
    const bool has_failed = report.status == TableStatus::kFailed;
    // The next listing will show that it is gone.
    bool is_gone = false;
    if (has_failed) failure_of([&] { is_gone = !migrator_.hive.table(id); });
    const std::scoped_lock lock(mutex_);
    const auto found = tables_.find(id);
    if (found == tables_.end()) return true;
    Table& table = found->second;
    table.is_queued = has_failed && !is_gone;
    if (is_gone) return true;
    table.has_failed = has_failed;
    table.looked_ms = report.start_ms;
    if (report.status != TableStatus::kReplicated && !has_failed) table.cost_ms = now_ms() - report.start_ms;
    migrator_.observer.finished(report);
    return !has_failed;
  }

  Migrator& migrator_;
  const Migration& job_;
  Permits permits_;

  // For the polling thread alone.
  bool may_drop_many_;
  std::optional<std::int64_t> event_id_;
  bool events_refused_ = false;
  bool has_lost_tables_ = true;
  std::int64_t lost_ms_ = 0;

  std::mutex mutex_;  // Guards the next two.
  std::map<TableId, Table> tables_;
  std::int64_t listed_ms_ = 0;
  WorkQueue queue_;  // Last, so that its workers end first.
};

}  // namespace

void follow_hive(Migrator& migrator, const OperationOptions& options) {
  HiveFollower(migrator, options).run();
}

}  // namespace serac
