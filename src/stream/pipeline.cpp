#include "stream/pipeline.h"

#include <algorithm>
#include <ranges>
#include <thread>
#include <utility>

#include "base/bytes.h"
#include "base/stop.h"
#include "engine/work_queue.h"
#include "stream/publishing.h"

namespace serac::stream {
namespace {

// Beyond this, even a part of a transaction goes to files.
constexpr std::uint64_t kMaxBytesWaiting = 96 * kMiB;
// A table without changes records its position once in this many sync intervals.
constexpr std::int64_t kIdleIntervals = 30;
constexpr int kQuietTries = 4;
constexpr std::int64_t kLongestWaitMs = 30'000;

std::int64_t wait_after(int failures) {
  return static_cast<std::int64_t>(backoff_seconds(failures, 0.2, kLongestWaitMs / 1000.0) * 1000);
}

}  // namespace

void Backlog::add(std::uint64_t count, std::int64_t source_ms) {
  if (changes == 0) oldest_ms = source_ms;
  changes += count;
}

Pipeline::Pipeline(const Stream& stream, OperationOptions options, bool runs_once, Observer& watcher)
    : job(stream),
      is_once(runs_once),
      observer(watcher),
      catalog(connect(stream.target)),
      pool(stream_threads()),
      options_(std::move(options)) {}

TablePipeline& Pipeline::table_pipeline(const TableId& id, const std::string& source) {
  const auto [found, is_new] = tables.try_emplace(id);
  TablePipeline& table = found->second;
  if (is_new) {
    table.id = id;
    table.outcome = {.table = id.to_string(), .status = TableStatus::kUnchanged};
    observer.queued(table.outcome.table);
  }
  if (table.source != source) {
    table.source = source;
    table.sink.reset();
  }
  return table;
}

void Pipeline::keep_only(const std::set<TableId>& ids) {
  std::erase_if(tables, [&](const auto& pair) {
    if (ids.contains(pair.first)) return false;
    observer.vanished(pair.first.to_string(), true);
    return true;
  });
}

// Others commit to a table too, and the answer is to look at it again.
bool Pipeline::is_retried_at_once(const TablePipeline& table) const {
  const Fault fault = table.error.fault();
  return fault == Fault::kConflict || (reloads_damaged && is_loss(fault));
}

bool Pipeline::may_try(const TablePipeline& table) const {
  if (!is_once || table.failures == 0) return steady_ms() >= table.retry_ms;
  return table.sink || (is_retried_at_once(table) && table.failures < kQuietTries);
}

void Pipeline::prepare(TablePipeline& table) {
  table.is_open = false;
  table.batch = {};
  table.read = {};
  table.complete_batch = nullptr;
  if (table.sink && ((table.loaded ? table.sink->has_applied_since_advance() : table.sink->has_unstaged()) ||
                     table.sink->is_outdated()))
    table.sink.reset();
  if (table.sink) return;
  table.loaded.reset();
  table.unstaged = {};
  // --overwrite applies to what the target holds now, not to what comes later.
  const bool overwrite =
      options_.for_table(table.id).overwrite && table.committed_ms == 0 && !options_.dry_run;
  table.sink = std::make_unique<Sink>(job, *catalog, pool, table.id, table.source, overwrite);
  if (!table.sink->notice().empty()) table.warnings.insert(table.sink->notice());
  if (table.sink->metadata_location().empty()) observer.missing(table.outcome.table);
}

void Pipeline::open(TablePipeline& table) {
  table.is_open = true;
  table.committed_ms = table.looked_ms = steady_ms();
  table.has_staged = false;
  table.staged_through.reset();
}

bool Pipeline::attempt(TablePipeline& table, const std::function<void()>& work) {
  const std::optional<Error> failure = failure_of(work);
  if (!failure) return true;
  table.error = *failure;
  if (failure->kind().is(Cause::kReplicaLost)) observer.missing(table.outcome.table);
  table.is_open = false;
  table.sink.reset();
  table.loaded.reset();
  table.loaded_rows = 0;
  table.prepared.reset();
  table.batch = {};
  const bool is_quiet = ++table.failures < kQuietTries && is_retried_at_once(table);
  table.retry_ms = is_quiet ? 0 : steady_ms() + wait_after(table.failures);
  if (!is_quiet) report(table, {.error = table.error.what(), .error_kind = table.error.kind()});
  return false;
}

void Pipeline::for_each(const std::vector<TablePipeline*>& chosen,
                        const std::function<void(TablePipeline&)>& work) {
  pool.for_each(chosen.size(),
                [&](std::size_t index) { attempt(*chosen[index], [&] { work(*chosen[index]); }); });
}

std::vector<TablePipeline*> Pipeline::open_tables() {
  std::vector<TablePipeline*> found;
  for (TablePipeline& table : tables | std::views::values) {
    if (!table.is_held && table.is_open) found.push_back(&table);
  }
  return found;
}

void Pipeline::add(TablePipeline& table, Change change, std::int64_t source_ms) {
  if (table.read.changes == 0) {
    observer.queued(table.outcome.table);
    table.read_lag_ms = now_ms() - source_ms;
  }
  table.read.add(1, source_ms);
  ++waiting_changes_;
  waiting_bytes_ -= std::min(waiting_bytes_, table.batch.bytes());
  try {
    table.batch.add(table.sink->shape(), std::move(change));
  } catch (const Error& error) {
    attempt(table, [&] { throw error; });
  }
  waiting_bytes_ += table.batch.bytes();
  if (waiting_bytes_ < kMaxBytesWaiting) return;
  complete_batches();
  for_each(open_tables(), [&](TablePipeline& full) { flush(full); });
  waiting_bytes_ = 0;
}

void Pipeline::complete_batches() {
  std::vector<TablePipeline*> chosen = open_tables();
  std::erase_if(chosen, [](const TablePipeline* table) { return !table->complete_batch; });
  for_each(chosen, [](TablePipeline& table) { table.complete_batch(); });
}

void Pipeline::flush(TablePipeline& table) {
  if (table.sink->apply(table.batch, table.restore) && table.checks_key)
    fail(Fault::kDamaged, "two of its rows have had the same key");
  table.batch = {};
}

bool Pipeline::is_staging_due() const {
  return std::cmp_greater_equal(waiting_changes_, job.batch_size) || steady_ms() >= stage_at_ms_;
}

bool Pipeline::is_publishing_due() const {
  return steady_ms() - published_ms_ >= job.compact_ms - (job.sync_ms / 2);
}

void Pipeline::commit(const std::function<std::string(const TablePipeline&)>& position_of,
                      const std::optional<Moment>& through, Round round) {
  const std::int64_t start_ms = steady_ms();
  waiting_changes_ = waiting_bytes_ = 0;
  complete_batches();
  for_each(open_tables(), [&](TablePipeline& table) {
    const Backlog read = std::exchange(table.read, {});
    pass(Stage::kRead, table, {read.changes, read.oldest_ms > 0 ? now_ms() - table.read_lag_ms : 0});
    table.unstaged.add(read.changes, read.oldest_ms);
    flush(table);
    table.sink->advance(position_of(table));
    table.staged_through = through;
    if (round != Round::kStage && table.may_publish && table.sink->has_unpublished()) {
      table.prepared = table.sink->prepare_main();
    } else if (!table.loaded) {
      stage(table, round == Round::kLast);
    }
  });
  if (round != Round::kStage) {
    published_ms_ = start_ms;
    publish();
  }
  if (through) observer.polled(through, std::nullopt);
  if (round != Round::kStage)
    for_each(open_tables(), [&](TablePipeline& table) { look_after(table, round == Round::kLast); });
  // However long a round takes, there is time to read before the next.
  stage_at_ms_ = std::max(start_ms + job.sync_ms, steady_ms() + (job.sync_ms / 4));
}

void Pipeline::stage(TablePipeline& table, bool is_last) {
  Sink& sink = *table.sink;
  const bool is_stale = sink.record().position != sink.committed_position() &&
                        (is_last || steady_ms() - table.committed_ms >= kIdleIntervals * job.sync_ms);
  if (sink.has_unstaged() || is_stale) {
    sink.stage();
    table.committed_ms = table.looked_ms = steady_ms();
  }
  const Backlog staged = std::exchange(table.unstaged, {});
  pass(Stage::kStaged, table, staged);
  table.staged.add(staged.changes, staged.oldest_ms);
  const bool is_first = !std::exchange(table.has_staged, true);
  if ((is_first || is_last) && !sink.has_unpublished()) report_nothing_new(table);
}

void Pipeline::publish() {
  std::vector<TablePipeline*> ready = open_tables();
  std::erase_if(ready, [](const TablePipeline* table) { return !table->may_publish; });
  std::vector<Publishing> all;
  all.reserve(ready.size());
  for (const TablePipeline* table : ready) all.push_back({table->sink.get(), table->prepared.has_value()});
  publish_together(all, *catalog, pool, observer);

  for (const auto [table, publishing] : std::views::zip(ready, all)) {
    if (const std::optional<Error>& failure = publishing.failure)
      attempt(*table, [&] { throw Error(*failure); });
    const std::optional<std::vector<FilePointer>> files = std::exchange(table->prepared, std::nullopt);
    if (!files) continue;
    TableReport done{.status = TableStatus::kReplicated,
                     .type = std::exchange(table->loaded, std::nullopt).value_or(OperationType::kCommit)};
    for (const FilePointer& file : *files) {
      const std::uint64_t bytes = file->format == FileFormat::kPuffin ? file->vector.length : file->size;
      ++done.files_copied;
      done.bytes_copied += bytes;
      observer.transferred(table->outcome.table, {table->source, file->path, bytes, now_ms()});
    }
    const Backlog load{std::exchange(table->loaded_rows, 0)};
    for (const Stage each : {Stage::kRead, Stage::kStaged, Stage::kCompacted, Stage::kPublished})
      pass(each, *table, load);
    table->committed_ms = table->looked_ms = steady_ms();
    table->has_staged = true;
    const Backlog direct = std::exchange(table->unstaged, {});
    pass(Stage::kStaged, *table, direct);
    table->staged.add(direct.changes, direct.oldest_ms);
    pass(Stage::kCompacted, *table, table->staged);
    pass(Stage::kPublished, *table, std::exchange(table->staged, {}));
    report(*table, std::move(done));
  }
}

void Pipeline::report_nothing_new(TablePipeline& table, TableStatus status) {
  report(table, {.status = status});
}

void Pipeline::look_after(TablePipeline& table, bool is_last) {
  constexpr std::int64_t kLookMsPerTable = 20;
  if (!table.loaded && table.clean_up.is_due(job.retention)) {
    table.clean_up.restart();
    if (const auto failure = failure_of([&] { table.sink->clean_up(); }))
      observer.warned(format("cannot clean up {}: {}", table.outcome.table, failure->what()));
  }
  if (is_last ||
      steady_ms() - table.looked_ms < std::max(job.compact_ms, std::ssize(tables) * kLookMsPerTable))
    return;
  table.looked_ms = steady_ms();
  if (table.sink->is_outdated()) fail(Fault::kConflict, "someone else keeps committing to the table");
}

void Pipeline::pass(Stage stage, const TablePipeline& table, const Backlog& backlog) {
  if (backlog.changes == 0) return;
  if (stages != nullptr) stages->add(stage, backlog.changes, backlog.oldest_ms);
  observer.passed(stage, table.outcome.table, backlog.changes, backlog.oldest_ms);
}

void Pipeline::report(TablePipeline& table, TableReport report) {
  TableReport& outcome = table.outcome;
  report.table = outcome.table;
  report.is_recovery_point = table.staged_through.has_value();
  if (table.staged_through && report.status != TableStatus::kFailed) report.started = *table.staged_through;
  table.warnings.insert_range(catalog->take_warnings(table.id));
  if (table.sink) outcome.metadata_location = report.metadata_location = table.sink->metadata_location();
  if (table.sink) table.warnings.insert_range(table.sink->take_warnings());
  table.warnings.insert_range(table.values.take_warnings());
  table.warnings.insert_range(table.lasting_warnings);
  report.warnings.assign_range(std::exchange(table.warnings, {}));
  if (report.status != TableStatus::kFailed && table.is_open) table.failures = 0;
  observer.finished(report);

  outcome.files_copied += report.files_copied;
  outcome.bytes_copied += report.bytes_copied;
  outcome.error = report.error;
  outcome.error_kind = report.error_kind;
  if (report.status != TableStatus::kUnchanged || outcome.status == TableStatus::kFailed)
    outcome.status = report.status;
  for (const std::string& warning : report.warnings) {
    if (is_once && !std::ranges::contains(outcome.warnings, warning)) outcome.warnings.push_back(warning);
  }
}

void Pipeline::warn_once(const std::string& warning) {
  if (warned_.insert(warning).second) observer.warned(warning);
}

bool Pipeline::wants_new_session() const {
  return std::ranges::any_of(tables | std::views::values, [&](const TablePipeline& table) {
    return !table.is_held && !table.sink && may_try(table);
  });
}

std::vector<TableReport> Pipeline::outcomes() const {
  return {std::from_range, tables | std::views::values | std::views::transform(&TablePipeline::outcome)};
}

std::vector<TableReport> run_sessions(Pipeline& pipeline, const std::function<bool()>& session) {
  for (int failures = 0;;) {
    const std::int64_t start_ms = steady_ms();
    try {
      if (session()) return pipeline.outcomes();
      failures = 0;
    } catch (const Error& error) {
      if (pipeline.is_once || error.fault() == Fault::kStopped || error.fault() == Fault::kUsage) throw;
      pipeline.observer.polled(std::nullopt, error);
      failures = steady_ms() - start_ms > kLongestWaitMs ? 1 : failures + 1;
      sleep_seconds(static_cast<double>(wait_after(failures)) / 1000);
    }
  }
}

TableId target_of(const Stream& job, const std::string& schema, const std::string& table) {
  return {job.space, schema == "public" ? table : format("{}_{}", schema, table)};
}

std::size_t stream_threads() { return std::clamp<std::size_t>(std::thread::hardware_concurrency(), 2, 8); }

}  // namespace serac::stream
