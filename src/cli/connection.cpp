#include "cli/connection.h"

#include <algorithm>
#include <ranges>

#include "storage/path.h"

namespace serac {
namespace {

std::unique_ptr<Catalog> connect_side(const CatalogConfig& catalog, const Replication& job, Warehouse Mapping::*side,
                                      const Properties& overrides) {
  return connect(catalog, job.mappings | std::views::transform(side) | std::ranges::to<std::vector>(), overrides);
}

bool is_all_local(const Replication& job) {
  const auto is_local = [](const Warehouse& place) { return !place.location.empty() && is_local_path(place.location); };
  return is_local(job.source.warehouse) && is_local(job.target.warehouse) &&
         std::ranges::all_of(job.mappings, [&](const Mapping& one) { return is_local(one.source) && is_local(one.target); });
}

ReplicaSettings with_arguments(ReplicaSettings settings, const Arguments& arguments) {
  settings.snapshots = arguments.snapshots.value_or(settings.snapshots);
  settings.mappings.append_range(arguments.mappings);
  settings.moved = arguments.moved;
  settings.moved_from = arguments.moved_from;
  settings.fix_sizes = arguments.fix_sizes;
  return settings;
}

}  // namespace

Connection::Connection(std::unique_ptr<Catalog> source, std::unique_ptr<Catalog> target, ReplicaSettings settings,
                       const Arguments& arguments, TransferLimits limits)
    : source_(std::move(source)),
      target_(std::move(target)),
      resources_(limits),
      progress_(arguments.dry_run),
      route_{*source_, *target_, with_arguments(std::move(settings), arguments), resources_, progress_} {}

Connection::Connection(const Replication& job, const Arguments& arguments)
    : Connection(connect_side(job.source, job, &Mapping::source, arguments.source_properties),
                 connect_side(job.target, job, &Mapping::target, arguments.target_properties),
                 ReplicaSettings::of(job), arguments, limits_for(arguments, is_all_local(job), job.bytes_per_second)) {}

TransferLimits limits_for(const Arguments& arguments, bool all_local, std::uint64_t bytes_per_second) {
  TransferLimits limits{.bytes_per_second = arguments.bytes_per_second.value_or(bytes_per_second)};
  // Local copies wait for no network, and more threads than this only contend for the file system.
  if (all_local) limits.jobs = std::clamp<std::size_t>(2 * std::size_t{std::thread::hardware_concurrency()}, 4, limits.jobs);
  limits.jobs = arguments.jobs.value_or(limits.jobs);
  return limits;
}

}  // namespace serac
