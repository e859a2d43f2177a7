#include "replicate/job.h"

#include "config/job_fields.h"
#include "replicate/check/check.h"
#include "replicate/open_route.h"
#include "replicate/replicated_tables.h"
#include "storage/s3/object_lock.h"

namespace serac {
namespace {

std::vector<Warehouse> places_written(const Replication& job) {
  std::vector<Warehouse> places;
  if (!job.target.warehouse.location.empty()) places.push_back(job.target.warehouse);
  for (const Mapping& mapping : job.mappings) places.push_back(mapping.target);
  for (Warehouse& place : places)
    place.properties = overlay(job.target.properties,
                               place.properties.empty() ? job.target.warehouse.properties : place.properties);
  return places;
}

Fields replication_fields(Replication& job) {
  return job_fields({
      field::catalog("source", job.source, "A catalog's name."),
      field::catalog("target", job.target, "Another catalog's name."),
      field::mode(job.mode),
      field::schedule(job.schedule),
      field::choice("snapshots", job.snapshots, {"all", "latest"}, "Which snapshots the replica has."),
      field::scopes("include", job.include, "The tables to take.").required(),
      field::scopes("exclude", job.exclude, "The tables to leave out of those."),
      field::rename(job.renaming),
      field::mappings(job.mappings),
      field::poll_interval(job.poll_ms),
      field::retain(job.retention),
      field::on_drop(job.retention),
      field::data(job.data),
      field::limits(job.limits),
      field::clean_up(job.retention, kRestoreWindowMs),
      field::boolean("immutable", job.is_immutable,
                     "Locks what can be restored with S3 Object Lock, so that no key can destroy it."),
      field::check(job.check),
      field::fix_sizes(job.fix_sizes),
      field::engine(job.engine),
  });
}

void check_can_be_immutable(const Yaml& key, const Replication& job) {
  for (const Warehouse& place : places_written(job)) {
    if (!can_have_object_lock(place.location))
      key.complain(format("immutable needs S3 Object Lock, and {} is not on S3", place.location));
  }
  if (job.data == DataChoice::kShared)
    key.complain("immutable cannot protect shared data, which is the source's");
  if (job.retention.grace_ms == 0) key.complain("immutable protects the clean-up.grace, which is 0");
}

JobTargets replication_targets(const std::any& settings) {
  JobTargets targets = target_side_of<Replication>(settings);
  const auto& job = std::any_cast<const Replication&>(settings);
  if (job.is_immutable) targets.locked = places_written(job);
  return targets;
}

std::any read_replication(const Yaml& entry, const References& references) {
  Replication job{{.name = entry.key()}};
  read_fields(entry, replication_fields(job), references);
  check_catalogs(entry, job, "source", "target", !job.is_immutable);
  if (job.include.empty()) entry["include"].complain("a replication must include at least one scope");
  if (job.is_immutable) check_can_be_immutable(entry["immutable"], job);
  return job;
}

// The replicas must not lie among the source's files.
void check_warehouses(const Route& route) {
  const ReplicaSettings& settings = route.settings;
  if (settings.source_warehouse.empty() || settings.target_warehouse.empty() || !settings.mappings.empty() ||
      settings.data == DataChoice::kShared) {
    return;
  }
  if (route.source.storage().identity(settings.source_warehouse) ==
      route.target.storage().identity(settings.target_warehouse)) {
    fail(Fault::kUsage,
         "source and target have the same warehouse, {}; give the target its own, add a mapping, or set "
         "data: shared",
         settings.target_warehouse);
  }
}

class ReplicationJob : public Job {
 public:
  ReplicationJob(const Replication& job, const JobContext& context)
      : Job(Policy::of(job, job.snapshots == SnapshotChoice::kAll ? "" : "latest").with_replicas()),
        job_(job),
        overrides_(context.overrides) {
    job_.jobs_writing = context.jobs_writing;
  }

  void start(Run& run) override {
    const Route& route = run.own<OpenRoute>(job_, overrides_, run.observer).route();
    check_warehouses(route);
    // Some stores take the request for a lock, and ignore it.
    for (const Warehouse& place : job_.is_immutable ? places_written(job_) : std::vector<Warehouse>{})
      require_object_lock(route.target.storage(), place.location);
    start_replication(run, route, Selection::of(job_),
                      {.poll_ms = job_.poll_ms, .needs_tables = needs_tables(run.options)});
  }

  std::vector<CheckReport> check(const CheckOptions& options, Observer& observer) override {
    OpenRoute opened(job_, overrides_, observer);
    if (options.repair_source) opened.allow_writing_source();
    return check_tables(opened.route(), Selection::of(job_), options);
  }

 private:
  Replication job_;
  const JobOverrides overrides_;
};

}  // namespace

const JobKind& replication_kind() {
  static const JobKind kind{.section = {.name = "replications",
                                        .fields = default_fields(replication_fields),
                                        .read = read_replication},
                            .open = open_as<ReplicationJob, Replication>,
                            .targets = replication_targets,
                            .has_preview = true,
                            .takes_transfer_limits = true};
  return kind;
}

void start_replication(Run& run, const Route& route, const Selection& selection,
                       Reconciler::Settings settings) {
  auto& tables = run.own<ReplicatedTables>(route, run.own<Selection>(selection), run);
  settings.retention = route.settings.retention;
  settings.watches_target = true;
  run.own<Reconciler>(run, tables, run.observer, settings);
}

}  // namespace serac
