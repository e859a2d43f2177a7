#include "cli/jobs.h"

#include <algorithm>
#include <ranges>

#include "cli/client.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "engine/runner.h"
#include "jobs/kinds.h"
#include "jobs/routes.h"
#include "migrate/job.h"

namespace serac {
namespace {

template <typename Report, typename IsWell>
int conclude(const std::vector<Report>& reports, const Arguments& arguments, const IsWell& is_well) {
  if (arguments.json) {
    print(reports_to_json(reports).dump() + '\n');
  } else if (arguments.second.empty()) {
    print(format("{}{}", arguments.dry_run ? "Nothing was written. A run would give " : "",
                 summarize(reports)));
    if constexpr (std::same_as<Report, TableReport>) print(arguments.dry_run ? describe_total(reports) : "");
  } else if (!reports.front().metadata_location.empty() && is_well(reports.front())) {
    print(reports.front().metadata_location + '\n');
  }
  return std::ranges::all_of(reports, is_well) ? kExitWell : kExitFailed;
}

// The job that a command names, with its progress on show.
struct ForegroundJob {
  explicit ForegroundJob(const Arguments& arguments) : progress(arguments.dry_run) {
    const Config config = load_job(arguments.config_file, arguments.first);
    const JobDefinition& definition = config.job(arguments.first);
    const JobKind& kind = kind_of(definition);
    std::string noun(kind.section.singular());
    std::ranges::replace(noun, '-', ' ');
    if (arguments.engine == Engine::kSpark && !kind.takes_transfer_limits)
      fail(Fault::kUsage, "'{}' is a {}; only a replication, a migration or an extract can use Spark",
           definition.name, noun);
    if (!kind.section.runs_in_foreground)
      fail(Fault::kUsage, "'{}' is a {}, which only the service runs", definition.name, noun);
    if (!kind.takes_transfer_limits) {
      if (arguments.jobs) progress.warned(format("--jobs has no effect on a {}", noun));
      if (arguments.bytes_per_second) progress.warned(format("--bandwidth has no effect on a {}", noun));
    }
    job = kind.open(definition.settings,
                    {scheduler, progress, arguments, std::bind_front(&Routes::jobs_writing, Routes(config))});
  }

  Progress progress;
  Scheduler scheduler;
  std::unique_ptr<Job> job;
};

std::vector<TableReport> run_in_foreground(const Arguments& arguments) {
  ForegroundJob named(arguments);
  const RunOptions options{options_of(arguments), arguments.once};
  if (is_continuous(*named.job, options)) {
    named.progress.leave_out_unchanged();
    named.job->watch();
  }
  return run_to_end(named.scheduler, *named.job, named.progress, options,
                    {.bytes_today = [&] { return named.progress.bytes_today(); },
                     .paused =
                         [](const std::string& reason) {
                           print_to_stderr(reason.empty() ? "going on\n" : format("paused: {}\n", reason));
                         }});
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
  return conclude_copies(run_in_foreground(arguments), arguments);
}

int cut_over_command(const Arguments& arguments) {
  const CutOverRequest request{scopes_of(arguments), arguments.dry_run};
  std::optional<ForegroundJob> named;
  if (!uses_service(arguments)) named.emplace(arguments);
  confirm(format("This ends the migration of {} of '{}' for good: later changes in Hive will not arrive.",
                 arguments.scopes.empty() ? "every table" : join(arguments.scopes, ", "), arguments.first),
          arguments.yes || arguments.dry_run);
  if (named) return conclude_copies(cut_over(*named->job, request, named->progress), arguments);
  const Json reply = ask(arguments, "POST", format("migrations/{}/cut-over", percent_encode(arguments.first)),
                         Json::object({{"scopes", arguments.scopes}, {"confirm", !arguments.dry_run}}));
  std::string text;
  for (const Json& table : reply["tables"].items())
    text += as_line(
        format("{}: {}", table.string("table"),
               table.has("error") ? table.string("error") : join(table["assessment"].strings(), "; ")));
  answer(arguments, reply, text);
  return std::ranges::contains(reply["tables"].items(), Json("failed"),
                               [](const Json& table) { return table["status"]; })
             ? kExitFailed
             : kExitWell;
}

int verify_job(const Arguments& arguments) {
  ForegroundJob named(arguments);
  refuse_unless_replicas(*named.job, arguments.check);
  return conclude_checks(named.job->check(arguments.check, named.progress), arguments,
                         named.job->policy.mode);
}

}  // namespace serac
