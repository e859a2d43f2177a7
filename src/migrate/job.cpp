#include "migrate/job.h"

#include "config/job_fields.h"
#include "engine/reconciler.h"
#include "migrate/migrated_tables.h"
#include "rewrite/calendar.h"

namespace serac {
namespace {

// In the swap idiom a name is gone for a moment.
constexpr double kDropDelaySeconds = 5;

Fields migration_fields(Migration& job) {
  return job_fields({
      field::catalog("source", job.source, "The name of a Hive or Glue catalog."),
      field::catalog("target", job.target, "Another catalog's name."),
      field::mode(job.mode),
      field::schedule(job.schedule),
      field::scopes("include", job.include, "Without it, the whole metastore."),
      field::scopes("exclude", job.exclude, "The tables to leave out of those."),
      field::rename(job.renaming),
      field::mappings(job.mappings),
      field::poll_interval(job.poll_ms),
      field::on_drop(job.retention),
      field::data(job.data),
      field::limits(job.limits),
      field::clean_up(job.retention),
      field::check(job.check),
      field::engine(job.engine),
      field::duration("reconcile", job.reconcile_ms, "How often to look for files that had no event."),
      field::count("keep-snapshots", job.snapshots_kept, "How many snapshots and metadata versions stay."),
      field::boolean("table-properties", job.carries_properties, "Carries Hive's table properties over."),
      field::text("time-zone", job.time_zone,
                  "The time zone of Hive's servers, for files that name none. UTC by default."),
      field::boolean("parquet-only", job.is_parquet_only,
                     "Also rewrites ORC and Avro, which some engines do not read."),
  });
}

std::any read_migration(const Yaml& entry, const References& references) {
  Migration job{{.name = entry.key()}};
  read_fields(entry, migration_fields(job), references);
  check_catalogs(entry, job, "source", "target");
  if (job.source.type != "hive" && job.source.type != "glue")
    entry["source"].complain("a migration's source must be a hive or a glue catalog");
  if (job.source.type == "glue") job.open_hive = open_glue_tables;
  entry["time-zone"].blaming([&] { return rewrite::Zone(job.time_zone); });
  return job;
}

class MigrationJob : public Job {
 public:
  MigrationJob(const Migration& job, const JobContext& context)
      : Job(Policy::of(job)), job_(job), limits_(context.overrides.limits_for(job)) {
    job_.jobs_writing = context.jobs_writing;
  }

  void start(Run& run) override {
    auto& tables = run.own<MigratedTables>(run.own<Migrator>(job_, run.observer, limits_), run.options.once);
    run.own<Reconciler>(run, tables, run.observer,
                        Reconciler::Settings{.poll_ms = job_.poll_ms,
                                             .retention = job_.retention,
                                             .drop_delay_seconds = kDropDelaySeconds,
                                             .needs_tables = needs_tables(run.options)});
  }

  std::vector<CheckReport> check(const CheckOptions& options, Observer& observer) override {
    Migrator migrator(job_, observer, limits_);
    return check_migration(migrator, options);
  }

  std::vector<TableReport> cut_over(const CutOverRequest& request, Observer& observer) const {
    return cut_over_tables(job_, request, observer, limits_);
  }

 private:
  Migration job_;
  const TransferLimits limits_;
};

JobTargets migration_targets(const std::any& settings) {
  JobTargets targets = target_side_of<Migration>(settings);
  targets.routes.front().takes_other_formats = true;
  return targets;
}

}  // namespace

std::vector<TableReport> cut_over(Job& migration, const CutOverRequest& request, Observer& observer) {
  const auto* job = dynamic_cast<const MigrationJob*>(&migration);
  if (job == nullptr) fail(Fault::kUsage, "only a migration can be cut over");
  return job->cut_over(request, observer);
}

const JobKind& migration_kind() {
  static const JobKind kind{
      .section = {.name = "migrations", .fields = default_fields(migration_fields), .read = read_migration},
      .open = open_as<MigrationJob, Migration>,
      .targets = migration_targets,
      .has_preview = true,
      .takes_transfer_limits = true};
  return kind;
}

}  // namespace serac
