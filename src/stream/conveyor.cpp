#include "stream/conveyor.h"

#include <algorithm>
#include <ranges>
#include <thread>
#include <utility>

#include "base/bytes.h"
#include "base/stop.h"

namespace serac::stream {
namespace {

// Beyond this, even a part of a transaction goes to files.
constexpr std::uint64_t kMostBytesWaiting = 96 * kMiB;
// A table without changes records its position once in this many sync intervals.
constexpr std::int64_t kIdleIntervals = 30;
constexpr int kQuietTries = 4;
constexpr std::int64_t kLongestWaitMs = 30'000;

std::int64_t wait_after(int failures) {
  return std::min(kLongestWaitMs, std::int64_t{100} << std::min(failures, 10));
}

}  // namespace

void Backlog::add(std::uint64_t count, std::int64_t source_ms) {
  if (changes == 0) oldest_ms = source_ms;
  changes += count;
}

Conveyor::Conveyor(const Stream& stream, OperationOptions options, bool runs_once, Observer& watcher)
    : job(stream),
      is_once(runs_once),
      observer(watcher),
      catalog(connect(stream.target)),
      pool(stream_threads()),
      options_(std::move(options)) {}

Lane& Conveyor::lane(const TableId& id, const std::string& source) {
  const auto [found, is_new] = lanes.try_emplace(id);
  Lane& lane = found->second;
  if (is_new) {
    lane.id = id;
    lane.outcome = {.table = id.to_string(), .status = TableStatus::kUnchanged};
    observer.queued(lane.outcome.table);
  }
  if (lane.source != source) {
    lane.source = source;
    lane.sink.reset();
  }
  return lane;
}

void Conveyor::keep_only(const std::set<TableId>& ids) {
  std::erase_if(lanes, [&](const auto& pair) {
    if (ids.contains(pair.first)) return false;
    observer.vanished(pair.first.to_string(), true);
    return true;
  });
}

// Others commit to a table too, and the answer is to look at it again.
bool Conveyor::is_soon_mended(const Lane& lane) const {
  const Fault fault = lane.error.fault();
  return fault == Fault::kConflict ||
         (reloads_damaged && (fault == Fault::kDamaged || fault == Fault::kNotFound));
}

bool Conveyor::may_try(const Lane& lane) const {
  if (!is_once || lane.failures == 0) return now_ms() >= lane.retry_ms;
  return lane.sink || (is_soon_mended(lane) && lane.failures < kQuietTries);
}

void Conveyor::prepare(Lane& lane) {
  lane.is_open = false;
  lane.batch = {};
  lane.read = {};
  if (lane.sink && (lane.sink->has_unstaged() || lane.sink->is_outdated())) lane.sink.reset();
  if (lane.sink) return;
  // The operator's leave is for what the target holds now, not for what comes later.
  const bool overwrite = options_.for_table(lane.id).overwrite && lane.committed_ms == 0 && !options_.dry_run;
  lane.sink = std::make_unique<Sink>(job, *catalog, pool, lane.id, lane.source, overwrite);
  if (!lane.sink->notice().empty()) lane.warnings.insert(lane.sink->notice());
  if (lane.sink->metadata_location().empty()) observer.missing(lane.outcome.table);
}

void Conveyor::open(Lane& lane) {
  lane.is_open = true;
  lane.committed_ms = lane.looked_ms = now_ms();
  lane.staged_through_ms = 0;
}

bool Conveyor::attempt(Lane& lane, const std::function<void()>& work) {
  try {
    work();
    return true;
  } catch (const Error& error) {
    if (error.fault() == Fault::kStopped) throw;
    lane.error = error;
  } catch (const std::exception& error) {
    lane.error = Error(Fault::kFailed, error.what());
  }
  lane.is_open = false;
  lane.sink.reset();
  lane.batch = {};
  const bool is_quiet = ++lane.failures < kQuietTries && is_soon_mended(lane);
  lane.retry_ms = is_quiet ? 0 : now_ms() + wait_after(lane.failures);
  if (!is_quiet) report(lane, {.error = lane.error.what(), .start_ms = now_ms()});
  return false;
}

void Conveyor::for_each(const std::vector<Lane*>& chosen, const std::function<void(Lane&)>& work) {
  pool.for_each(chosen.size(),
                [&](std::size_t index) { attempt(*chosen[index], [&] { work(*chosen[index]); }); });
}

std::vector<Lane*> Conveyor::open_lanes() {
  std::vector<Lane*> found;
  for (Lane& lane : lanes | std::views::values) {
    if (!lane.is_held && lane.is_open) found.push_back(&lane);
  }
  return found;
}

void Conveyor::add(Lane& lane, Change change, std::int64_t source_ms) {
  if (lane.read.changes == 0) {
    observer.queued(lane.outcome.table);
    lane.read_lag_ms = now_ms() - source_ms;
  }
  lane.read.add(1, source_ms);
  ++waiting_changes_;
  waiting_bytes_ -= std::min(waiting_bytes_, lane.batch.bytes());
  try {
    lane.batch.add(lane.sink->shape(), std::move(change));
  } catch (const Error& error) {
    attempt(lane, [&] { throw error; });
  }
  waiting_bytes_ += lane.batch.bytes();
  if (waiting_bytes_ < kMostBytesWaiting) return;
  for_each(open_lanes(), [&](Lane& full) { flush(full); });
  waiting_bytes_ = 0;
}

void Conveyor::flush(Lane& lane) {
  lane.sink->apply(lane.batch, lane.restore);
  lane.batch = {};
}

bool Conveyor::is_staging_due() const {
  return std::cmp_greater_equal(waiting_changes_, job.batch_size) || now_ms() - staged_ms_ >= job.sync_ms;
}

void Conveyor::stage(const std::function<std::string(const Lane&)>& position_of, std::int64_t through_ms,
                     bool is_last) {
  staged_ms_ = now_ms();
  waiting_changes_ = waiting_bytes_ = 0;
  for_each(open_lanes(), [&](Lane& lane) {
    const Backlog read = std::exchange(lane.read, {});
    pass(Stage::kRead, lane, {read.changes, read.oldest_ms > 0 ? now_ms() - lane.read_lag_ms : 0});
    flush(lane);
    std::string position = position_of(lane);
    const bool is_stale = position != lane.sink->record().position &&
                          (is_last || now_ms() - lane.committed_ms >= kIdleIntervals * job.sync_ms);
    if (lane.sink->has_unstaged() || is_stale) {
      lane.sink->advance(std::move(position));
      lane.sink->stage();
      lane.committed_ms = lane.looked_ms = now_ms();
    }
    pass(Stage::kStaged, lane, read);
    lane.staged.add(read.changes, read.oldest_ms);
    const bool is_first = std::exchange(lane.staged_through_ms, std::max<std::int64_t>(through_ms, 1)) == 0;
    if ((is_first || is_last) && !lane.sink->has_unpublished()) report_nothing_new(lane);
  });
  if (through_ms > 0) observer.polled(through_ms, "");
}

void Conveyor::publish_if_due(bool is_last) {
  if (!is_last && now_ms() - published_ms_ < job.compact_ms - (job.sync_ms / 2)) return;
  published_ms_ = now_ms();
  for_each(open_lanes(), [&](Lane& lane) {
    if (lane.sink->has_unpublished() && lane.may_publish) {
      lane.sink->compact();
      pass(Stage::kCompacted, lane, lane.staged);
      publish(lane, OperationType::kCommit);
    }
    look_after(lane, is_last);
  });
}

void Conveyor::publish(Lane& lane, OperationType type) {
  TableReport done{.status = TableStatus::kReplicated, .type = type, .start_ms = lane.staged_through_ms};
  for (const FilePointer& file : lane.sink->publish()) {
    ++done.files_copied;
    done.bytes_copied += file->format == FileFormat::kPuffin ? file->vector.length : file->size;
  }
  lane.committed_ms = lane.looked_ms = now_ms();
  pass(Stage::kPublished, lane, std::exchange(lane.staged, {}));
  // A load is followed by the changes that it has missed.
  done.changed_since = !lane.is_open;
  report(lane, std::move(done));
}

void Conveyor::report_nothing_new(Lane& lane, TableStatus status) {
  report(lane, {.status = status, .start_ms = lane.staged_through_ms});
}

void Conveyor::look_after(Lane& lane, bool is_last) {
  constexpr std::int64_t kLookMsPerTable = 20;
  if (now_ms() - lane.tidied_ms >= std::clamp<std::int64_t>(job.retention.grace_ms / 2, 1000, kHourMs)) {
    lane.tidied_ms = now_ms();
    if (const auto failure = failure_of([&] { lane.sink->clean_up(); }))
      observer.warned(cat("cannot clean up {}: {}", lane.outcome.table, *failure));
  }
  if (is_last || now_ms() - lane.looked_ms < std::max(job.compact_ms, std::ssize(lanes) * kLookMsPerTable))
    return;
  lane.looked_ms = now_ms();
  if (lane.sink->is_outdated()) fail(Fault::kConflict, "someone else keeps committing to the table");
}

void Conveyor::pass(Stage stage, const Lane& lane, const Backlog& backlog) {
  if (backlog.changes > 0) observer.passed(stage, lane.outcome.table, backlog.changes, backlog.oldest_ms);
}

void Conveyor::report(Lane& lane, TableReport report) {
  TableReport& outcome = lane.outcome;
  report.table = outcome.table;
  if (lane.sink) outcome.metadata_location = report.metadata_location = lane.sink->metadata_location();
  lane.warnings.insert_range(lane.lasting_warnings);
  report.warnings.assign_range(std::exchange(lane.warnings, {}));
  if (report.status != TableStatus::kFailed && lane.is_open) lane.failures = 0;
  observer.finished(report);

  outcome.files_copied += report.files_copied;
  outcome.bytes_copied += report.bytes_copied;
  outcome.error = report.error;
  if (report.status != TableStatus::kUnchanged || outcome.status == TableStatus::kFailed)
    outcome.status = report.status;
  for (const std::string& warning : report.warnings) {
    if (is_once && !std::ranges::contains(outcome.warnings, warning)) outcome.warnings.push_back(warning);
  }
}

bool Conveyor::wants_new_session() {
  return std::ranges::any_of(lanes | std::views::values,
                             [&](const Lane& lane) { return !lane.is_held && !lane.sink && may_try(lane); });
}

std::vector<TableReport> Conveyor::outcomes() const {
  return {std::from_range, lanes | std::views::values | std::views::transform(&Lane::outcome)};
}

std::vector<TableReport> run_sessions(Conveyor& conveyor, const std::function<bool()>& session) {
  for (int failures = 0;;) {
    const std::int64_t start_ms = now_ms();
    try {
      if (session()) return conveyor.outcomes();
      failures = 0;
    } catch (const Error& error) {
      if (conveyor.is_once || error.fault() == Fault::kStopped || error.fault() == Fault::kUsage) throw;
      conveyor.observer.polled(now_ms(), error.what());
      failures = now_ms() - start_ms > kLongestWaitMs ? 1 : failures + 1;
      sleep_seconds(static_cast<double>(wait_after(failures)) / 1000);
    }
  }
}

TableId target_of(const Stream& job, const std::string& schema, const std::string& table) {
  return {job.space, schema == "public" ? table : cat("{}_{}", schema, table)};
}

std::size_t stream_threads() { return std::clamp<std::size_t>(std::thread::hardware_concurrency(), 2, 8); }

}  // namespace serac::stream
