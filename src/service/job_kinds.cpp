#include <algorithm>

#include "migrate/migrator.h"
#include "replicate/check/check.h"
#include "replicate/follower.h"
#include "replicate/job.h"
#include "replicate/open_route.h"
#include "service/job.h"
#include "stream/stream.h"
#include "table/allowance.h"
#include "table/monitor.h"

namespace serac {
namespace {

// So that a monitor that starts again does not bring back events that have been aged out.
constexpr std::int64_t kLongestLookBackMs = kDayMs;

}  // namespace

void Job::perform_within_limits(
    const Replication& job, OperationOptions options,
    const std::function<std::vector<TableReport>(const OperationOptions&)>& work) {
  options.clean_up = true;
  std::vector<TableReport> reports;
  const auto paused = [&](const std::string& reason) {
    recorder_.end_run(false);
    recorder_.abandon_operations();
    set_state(reason.empty() ? "replicating" : "enforced", reason);
  };
  run_within_limits(
      job.limits, [&] { return recorder_.bytes_today(); }, paused,
      [&] {
        recorder_.begin_run(job.mode == JobMode::kContinuous);
        reports = work(options.spend());
      });
  recorder_.end_run(true);
  const auto failed =
      static_cast<std::uint64_t>(std::ranges::count(reports, TableStatus::kFailed, &TableReport::status));
  set_state(failed == 0 ? "complete" : "failed", failed == 0 ? "" : count_of(failed, "table") + " failed");
}

void Job::perform(const Replication& job, const OperationOptions& options) {
  OpenRoute opened(job, recorder_);
  check_warehouses(opened.route());
  const Selection selection{job.include, job.exclude};
  perform_within_limits(job, options, [&](const OperationOptions& allowed) {
    if (job.mode == JobMode::kContinuous) follow_tables(opened.route(), selection, allowed, job.poll_ms);
    return replicate_tables(opened.route(), selection, allowed);
  });
}

void Job::perform(const Monitor& job, const OperationOptions& /*options*/) {
  recorder_.begin_run(true);
  const std::int64_t since_ms = [&] {
    const std::scoped_lock lock(mutex_);
    return std::max(first_start_ms_, now_ms() - kLongestLookBackMs);
  }();
  run_monitor(job, since_ms, recorder_,
              [&](const TableId& table, const Json& snapshot) { history_.add_event(id_, table, snapshot); });
}

void Job::perform(const Migration& job, const OperationOptions& options) {
  Migrator migrator(job, recorder_);
  perform_within_limits(job, options, [&](const OperationOptions& allowed) {
    if (job.mode == JobMode::kContinuous) follow_hive(migrator, allowed);
    return migrate_tables(migrator, allowed);
  });
}

void Job::perform(const Stream& job, const OperationOptions& options) {
  recorder_.begin_run(true);
  run_stream(job, options, false, recorder_);
}

void Job::perform(const FailoverGroup& /*job*/, const OperationOptions& options) {
  recorder_.begin_run(true);
  group()->follow(options);
}

std::optional<CheckTask> Job::check_task() const {
  const JobDefinition present = definition();
  if (const auto* job = std::get_if<Replication>(&present)) {
    return CheckTask{job->name, job->mode, job->check,
                     [job = *job](const CheckOptions& options, Observer& observer) {
                       OpenRoute opened(job, observer);
                       return check_tables(opened.route(), {job.include, job.exclude}, options);
                     }};
  }
  if (const auto* job = std::get_if<Migration>(&present)) {
    return CheckTask{job->name, job->mode, job->check,
                     [job = *job](const CheckOptions& options, Observer& observer) {
                       Migrator migrator(job, observer);
                       return check_migration(migrator, options);
                     }};
  }
  if (const auto* job = std::get_if<Stream>(&present); job != nullptr && !job->postgres.empty())
    return CheckTask{job->name, JobMode::kContinuous, job->check, std::bind_front(check_stream, *job)};
  if (const auto* job = std::get_if<FailoverGroup>(&present)) {
    return CheckTask{job->name, job->mode, job->check, std::bind_front(&Group::check, group())};
  }
  return std::nullopt;
}

}  // namespace serac
