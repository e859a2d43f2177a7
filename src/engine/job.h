#pragma once

#include <memory>

#include "config/fields.h"
#include "engine/job_status.h"
#include "engine/run.h"
#include "storage/path.h"
#include "table/selection.h"
#include "transfer/resources.h"

namespace serac {

// What a command's arguments change in a job, for that command alone.
struct JobOverrides {
  TransferLimits limits_for(bool is_all_local) const {
    return {jobs, bytes_per_second.value_or(0), is_all_local, engine == Engine::kSpark};
  }
  TransferLimits limits_for(const CopySettings& job) const {
    return {jobs, bytes_per_second.value_or(job.limits.bytes_per_second), is_all_local(job),
            engine.value_or(job.engine) == Engine::kSpark};
  }

  Properties source_properties;
  Properties target_properties;
  std::optional<SnapshotChoice> snapshots;
  std::vector<PathRule> mappings;
  bool moved = false;
  Strings moved_from;
  bool fix_sizes = false;
  std::optional<Engine> engine;
  std::optional<std::size_t> jobs;
  std::optional<std::uint64_t> bytes_per_second;
};

// Both must outlive the job.
struct JobContext {
  Scheduler& scheduler;
  Observer& observer;
  JobOverrides overrides;
  JobsWriting jobs_writing;
};

struct Metric {
  std::string name;  // Without the prefix serac_. A counter's ends in _total.
  std::string help;
  double value = 0;
  std::string label;  // Such as stage="read".
};

struct Alert {
  std::string name;
  std::string complaint;           // Follows the job's name in a sentence.
  bool is_sent_on_change = false;  // Of its complaint, while it fires.
};

// One definition of one job. The command line and the service use it alike. Making one asks no
// server. Thread-safe.
class Job {
 public:
  // What the engine does for it.
  struct Policy {
    JobMode mode = JobMode::kContinuous;
    Limits limits;
    std::optional<CheckSchedule> check;  // Empty if it cannot be checked.
    Subject subject;
    bool keeps_replicas = false;  // They have checksums and a history.
    std::string schedule;

    static Policy of(const CopySettings& job, std::string_view other_settings = "");
    Policy with_replicas() &&;
  };

  explicit Job(Policy chosen) : policy(std::move(chosen)) {}
  virtual ~Job() = default;

  // Adds the tasks that do the work to `run`. It is called from one of them, and must not wait.
  virtual void start(Run& run) = 0;
  virtual std::vector<CheckReport> check(const CheckOptions& /*options*/, Observer& /*observer*/) {
    fail(Fault::kUsage, "this kind of job has no checks");
  }

  // Starts what goes on for as long as the job exists, whether or not it runs.
  virtual void watch() {}
  // What the kind adds to a job's status in the API, to its metrics, and to its alerts that fire.
  virtual void describe(Json& /*status*/) const {}
  virtual std::vector<Metric> metrics() const { return {}; }
  virtual std::vector<Alert> alerts() const { return {}; }

  // Throws if an edit that makes the job `next` would be unsafe.
  virtual void check_edit(const JobDefinition& /*next*/) {}
  // What a job that has run passes on to its next definition and its next process. It may hold secrets.
  virtual Json memory() const { return {}; }
  virtual void recall(const Json& /*memory*/) {}
  // A job that has run is being deleted: removes what it keeps in its source. Throwing refuses the delete.
  virtual void before_delete() {}

  // Whether finding no table fails the run. A continuous job waits for tables, and so does its dry run.
  bool needs_tables(const RunOptions& options) const {
    return policy.mode == JobMode::kOneTime || !options.operation.dry_run;
  }

  const Policy policy;
};

// Throws kUsage if only replicas can be checked in that way, and the job keeps none.
void refuse_unless_replicas(const Job& job, const CheckOptions& options);

// Which tables of one catalog a job writes to another.
struct TableRoute {
  CatalogConfig source;
  CatalogConfig target;
  Selection selection;
  JobMode mode = JobMode::kOneTime;
  bool takes_other_formats = false;
  bool protects = true;  // The source's tables could be had back from the target.
};

// The places that a job writes to.
struct JobTargets {
  std::vector<CatalogConfig> catalogs;
  std::vector<Mapping> mappings;
  std::vector<TableRoute> routes;  // The first is from the job's source.
  std::vector<Warehouse> locked;   // Those that need S3 Object Lock.
};

// A kind of job. src/jobs lists them.
struct JobKind {
  Section section;
  std::function<std::unique_ptr<Job>(const std::any& settings, const JobContext&)> open;
  // Empty if it writes no tables. It then has no tables, operations or checks to show either.
  std::function<JobTargets(const std::any& settings)> targets;
  // Whether the API offers a dry run of a draft.
  bool has_preview = false;
  // Whether --jobs, --bandwidth and --engine apply to it.
  bool takes_transfer_limits = false;
};

template <typename Kind, typename Settings>
std::unique_ptr<Job> open_as(const std::any& settings, const JobContext& context) {
  return std::make_unique<Kind>(std::any_cast<const Settings&>(settings), context);
}

// For a job between two catalogs.
template <typename Settings>
JobTargets target_side_of(const std::any& settings) {
  const auto& job = std::any_cast<const Settings&>(settings);
  return {{job.target}, job.mappings, {{job.source, job.target, Selection::of(job), job.mode}}};
}

// A text that is the same for every connection to a catalog and its warehouse, whatever the credentials.
std::string place_of(const CatalogConfig& catalog);
std::string describe_scopes(const std::vector<Scope>& scopes);

}  // namespace serac
