#include "cli/jobs.h"

#include <algorithm>

#include "base/deadline.h"
#include "cli/commands.h"
#include "cli/connection.h"
#include "cli/output.h"
#include "config/config_file.h"
#include "migrate/migrator.h"
#include "replicate/follower.h"
#include "replicate/job.h"
#include "stream/stream.h"
#include "table/allowance.h"

namespace serac {
namespace {

using Reports = std::vector<TableReport>;

template <typename Report, typename IsWell>
int conclude(const std::vector<Report>& reports, const Arguments& arguments, const IsWell& is_well) {
  if (arguments.json) {
    print(as_json(reports));
  } else if (arguments.second.empty()) {
    print(cat("{}{}", arguments.dry_run ? "Nothing was written. A run would give " : "", summarize(reports)));
  } else if (!reports.front().metadata_location.empty() && is_well(reports.front())) {
    print(reports.front().metadata_location + '\n');
  }
  return std::ranges::all_of(reports, is_well) ? kExitWell : kExitFailed;
}

bool follows(JobMode mode, const Arguments& arguments, Progress& progress) {
  const bool goes_on = mode == JobMode::kContinuous && !arguments.once && !arguments.dry_run;
  if (goes_on) progress.leave_out_unchanged();
  return goes_on;
}

void warn_of_idle_limits(const Arguments& arguments, std::string_view kind, Progress& progress) {
  if (arguments.jobs) progress.warned(cat("--jobs has no effect on a {}", kind));
  if (arguments.bytes_per_second) progress.warned(cat("--bandwidth has no effect on a {}", kind));
}

Reports run_limited(const Limits& limits, const Arguments& arguments, Progress& progress,
                    const std::function<Reports(const OperationOptions&)>& work) {
  OperationOptions options = options_of(arguments);
  Reports reports;
  run_within_limits(
      arguments.dry_run ? Limits{} : limits, [&] { return progress.bytes_today(); },
      [&](const std::string& reason) {
        print_to_stderr(reason.empty() ? "going on\n" : cat("paused: {}\n", reason));
      },
      [&] { reports = work(options.spend()); });
  return reports;
}

Reports run(const Replication& job, const Arguments& arguments) {
  Connection connection(job, arguments);
  const Route& route = connection.route();
  check_warehouses(route);
  const Selection selection{job.include, job.exclude};
  return run_limited(job.limits, arguments, connection.progress(), [&](const OperationOptions& options) {
    if (follows(job.mode, arguments, connection.progress()))
      follow_tables(route, selection, options, job.poll_ms);
    return replicate_tables(route, selection, options);
  });
}

Reports run(const FailoverGroup& job, const Arguments& arguments) {
  if (arguments.dry_run)
    fail(Fault::kUsage, "for a failover group, failover --validate-only tells what is outstanding");
  Progress progress(false);
  warn_of_idle_limits(arguments, "failover group", progress);
  Group group(job, progress);
  if (follows(job.mode, arguments, progress)) {
    group.keep_watch();
    group.follow(options_of(arguments));
  }
  return group.catch_up(options_of(arguments));
}

Reports run(const Migration& job, const Arguments& arguments) {
  Progress progress(arguments.dry_run);
  Migrator migrator(job, progress, limits_for(arguments, is_all_local(job), job.limits.bytes_per_second));
  return run_limited(job.limits, arguments, progress, [&](const OperationOptions& options) {
    if (follows(job.mode, arguments, progress)) follow_hive(migrator, options);
    return migrate_tables(migrator, options);
  });
}

Reports run(const Stream& job, const Arguments& arguments) {
  Progress progress(arguments.dry_run);
  warn_of_idle_limits(arguments, "stream", progress);
  const bool goes_on = follows(JobMode::kContinuous, arguments, progress);
  const std::jthread slot_watcher =
      goes_on ? in_background([&] { watch_retained_wal(job, progress); }) : std::jthread();
  return run_stream(job, options_of(arguments), !goes_on, progress);
}

Reports run(const Monitor& job, const Arguments& /*arguments*/) {
  fail(Fault::kUsage, "'{}' is a monitor, which only the service runs", job.name);
}

int verify(const Replication& job, const Arguments& arguments) {
  Connection connection(job, arguments);
  return conclude_checks(check_tables(connection.route(), {job.include, job.exclude}, arguments.check),
                         arguments, job.mode);
}

int verify(const FailoverGroup& job, const Arguments& arguments) {
  Progress progress(false);
  warn_of_idle_limits(arguments, "failover group", progress);
  return conclude_checks(Group(job, progress).check(arguments.check, progress), arguments, job.mode);
}

int verify(const Migration& job, const Arguments& arguments) {
  Progress progress(false);
  Migrator migrator(job, progress, limits_for(arguments, is_all_local(job), job.limits.bytes_per_second));
  return conclude_checks(check_migration(migrator, arguments.check), arguments, job.mode);
}

int verify(const Stream& job, const Arguments& arguments) {
  Progress progress(false);
  warn_of_idle_limits(arguments, "stream", progress);
  return conclude_checks(check_stream(job, arguments.check, progress), arguments, JobMode::kContinuous);
}

int verify(const Monitor& job, const Arguments& /*arguments*/) {
  fail(Fault::kUsage, "'{}' is a monitor, which has no target to compare", job.name);
}

}  // namespace

int conclude_copies(const std::vector<TableReport>& reports, const Arguments& arguments) {
  return conclude(reports, arguments,
                  [](const TableReport& report) { return report.status != TableStatus::kFailed; });
}

int conclude_checks(const std::vector<CheckReport>& reports, const Arguments& arguments, JobMode mode) {
  return conclude(reports, arguments, [&](const CheckReport& report) { return is_acceptable(report, mode); });
}

OperationOptions options_of(const Arguments& arguments) {
  return {.overwrite = arguments.overwrite,
          .dry_run = arguments.dry_run,
          .clean_up = true,
          .confirm_deletions = arguments.confirm_deletions,
          .reset = arguments.command == reset_command};
}

int run_job_command(const Arguments& arguments) {
  const Config config = load_config(arguments.config_file);
  if (arguments.engine == Engine::kSpark)
    config.job_as<Replication>(arguments.first, "replication, which alone can use Spark");
  return conclude_copies(
      std::visit([&](const auto& job) { return run(job, arguments); }, config.job(arguments.first)),
      arguments);
}

int verify_job(const Arguments& arguments) {
  const Config config = load_config(arguments.config_file);
  return std::visit([&](const auto& job) { return verify(job, arguments); }, config.job(arguments.first));
}

}  // namespace serac
