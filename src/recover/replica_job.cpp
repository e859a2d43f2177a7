#include "recover/replica_job.h"

#include "failover/epoch_log.h"

namespace serac {
namespace {

Replication in_present_direction(const JobDefinition& job) {
  if (const auto* replication = std::any_cast<Replication>(&job.settings)) return *replication;
  const auto* group = std::any_cast<FailoverGroup>(&job.settings);
  if (group == nullptr) fail(Fault::kUsage, "'{}' is not a replication or a failover group", job.name);
  if (group->data == DataChoice::kShared)
    fail(Fault::kUsage, "'{}' shares its data, so its secondary has no copy of its own", job.name);
  const EpochLog::View view = EpochLog(*group).read();
  if (view.is_split || view.is_held())
    fail(Fault::kConflict, "'{}' is switching, or has two primaries", job.name);
  Replication replication = *group;  // NOLINT(cppcoreguidelines-slicing)
  if (view.record && view.record->primary == 1) {
    std::swap(replication.source, replication.target);
    for (Mapping& mapping : replication.mappings) std::swap(mapping.source, mapping.target);
  }
  return replication;
}

// A restore must work when the cluster is lost too.
JobOverrides without_spark(JobOverrides overrides) {
  overrides.engine = Engine::kLocal;
  return overrides;
}

const Route& with_writable_source(OpenRoute& opened, bool is_group) {
  opened.allow_writing_source();
  opened.route().settings.two_way = is_group;
  return opened.route();
}

}  // namespace

bool ReplicaJob::is_one(const JobDefinition& job) {
  const auto* group = std::any_cast<FailoverGroup>(&job.settings);
  return group != nullptr ? group->data == DataChoice::kCopy : job.settings.type() == typeid(Replication);
}

bool ReplicaJob::may_replicate_from(const JobDefinition& job, const Catalog& catalog) {
  if (!is_one(job)) return false;
  const auto is_it = [&](const CatalogConfig& config) {
    return connect(config)->identity() == catalog.identity();
  };
  const auto* group = std::any_cast<FailoverGroup>(&job.settings);
  return group != nullptr ? is_it(group->source) || is_it(group->target)
                          : is_it(std::any_cast<const Replication&>(job.settings).source);
}

ReplicaJob::ReplicaJob(const JobDefinition& job, const JobOverrides& overrides, Observer& observer)
    : settings(in_present_direction(job)),
      opened_(settings, without_spark(overrides), observer),
      forward_(with_writable_source(opened_, job.settings.type() == typeid(FailoverGroup))),
      back_{forward_.target, *forward_.writable_source, forward_.settings.reversed(), forward_.resources,
            observer} {}

}  // namespace serac
