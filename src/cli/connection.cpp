#include "cli/connection.h"

namespace serac {
namespace {

ReplicaSettings with_arguments(ReplicaSettings settings, const Arguments& arguments) {
  settings.snapshots = arguments.snapshots.value_or(settings.snapshots);
  settings.mappings.append_range(arguments.mappings);
  settings.engine = arguments.engine.value_or(settings.engine);
  settings.moved = arguments.moved;
  settings.moved_from = arguments.moved_from;
  settings.fix_sizes = arguments.fix_sizes;
  return settings;
}

}  // namespace

Connection::Connection(std::unique_ptr<Catalog> source, std::unique_ptr<Catalog> target,
                       ReplicaSettings settings, const Arguments& arguments, TransferLimits limits)
    : progress_(arguments.dry_run),
      opened_(std::move(source), std::move(target), with_arguments(std::move(settings), arguments), limits,
              progress_) {}

Connection::Connection(const Replication& job, const Arguments& arguments)
    : Connection(connect_source(job, arguments.source_properties),
                 connect_target(job, arguments.target_properties), ReplicaSettings::of(job), arguments,
                 limits_for(arguments, is_all_local(job), job.limits.bytes_per_second)) {}

TransferLimits limits_for(const Arguments& arguments, bool all_local, std::uint64_t bytes_per_second) {
  TransferLimits limits{.bytes_per_second = arguments.bytes_per_second.value_or(bytes_per_second)};
  limits.jobs = arguments.jobs.value_or(usual_jobs(all_local));
  return limits;
}

}  // namespace serac
