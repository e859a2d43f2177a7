#include "cli/commands.h"

#include <algorithm>
#include <ranges>

#include "base/error.h"
#include "cli/jobs.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "cli/side.h"
#include "replicate/check/check.h"
#include "replicate/open_route.h"
#include "storage/path.h"

namespace serac {
namespace {

// Other failures come up again in the work itself, which reports them as the table's.
void throw_usage_mistakes_of(const std::function<void()>& look) {
  try {
    look();
  } catch (const Error& error) {
    if (error.fault() == Fault::kUsage || error.fault() == Fault::kStopped) throw;
  }
}

// The SRC and DST of a command.
struct TwoSides {
  explicit TwoSides(const Arguments& arguments)
      : TwoSides(Side(arguments.first, arguments.config_file, arguments.source_properties),
                 Side(arguments.second, arguments.config_file, arguments.target_properties), arguments) {}

  TwoSides(Side source, Side target, const Arguments& arguments)
      : names(names_of(source, target, arguments)),
        progress(arguments.dry_run),
        opened(std::move(source.catalog), std::move(target.catalog),
               {.source_warehouse = source.warehouse, .target_warehouse = target.warehouse}, arguments,
               arguments.limits_for(is_local(source) && is_local(target)), progress) {}

  static bool is_local(const Side& side) {
    const std::string place = side.folder + side.warehouse;
    return !place.empty() && is_local_path(place);
  }

  static TableNames names_of(const Side& source, const Side& target, const Arguments& arguments) {
    if (!source.table)
      fail(Fault::kUsage, "{} names no table; write {}namespace.table", arguments.first, arguments.first);
    if (!target.table && source.table->space.empty()) {
      fail(Fault::kUsage, "a path has no name to keep; write {}namespace.table", arguments.second);
    }
    if (target.is_metadata_file && (arguments.command == copy_command || arguments.check.repair)) {
      fail(Fault::kUsage, "the target must be a table's folder, and {} is a metadata file", arguments.second);
    }
    // A folder that is no table is a mistake in the command, not a table that failed.
    for (const Side* side : {&source, &target}) {
      if (side->table && !side->folder.empty() && arguments.command != copy_command)
        throw_usage_mistakes_of([&] { side->catalog->metadata_location(*side->table); });
    }
    return {*source.table, target.table.value_or(*source.table)};
  }

  TableNames names;
  Progress progress;
  OpenRoute opened;
};

// With no job to say so, the replica itself tells what history it is meant to have.
ReplicaRecord record_of(const Route& route, const TableId& target,
                        std::optional<CatalogEntry> entry = std::nullopt) {
  std::optional<ReplicaRecord> record;
  best_effort("read the replica's record", [&] {
    if (!entry) entry = route.target.load(target);
    if (entry) record = ReplicaRecord::read(entry->metadata);
  });
  return record.value_or(ReplicaRecord{});
}

}  // namespace

int answer(const Arguments& arguments, const Json& json, const std::string& text) {
  print(arguments.json ? json.dump() + '\n' : text);
  return kExitWell;
}

std::vector<Scope> scopes_of(const Arguments& arguments) {
  return {std::from_range, arguments.scopes | std::views::transform(Scope::parse)};
}

int copy_command(const Arguments& arguments) {
  TwoSides sides(arguments);
  Route& route = sides.opened.route();
  std::optional<TablePair> pair;
  throw_usage_mistakes_of([&] { pair = TablePair::load(route, sides.names); });
  if (!pair || pair->target) {
    const ReplicaRecord record = record_of(route, sides.names.target, pair ? pair->target : std::nullopt);
    // A copy of the latest snapshot may have been made so as not to hand over deleted rows.
    route.settings.snapshots = arguments.snapshots.value_or(record.snapshots);
    route.settings.retention.retain_ms = record.retention.retain_ms;
    if (record.retention.is_grace_given) route.settings.retention.grace_ms = record.retention.grace_ms;
  }
  const TableReport report = replicate_table(route, sides.names, options_of(arguments), std::move(pair));
  route.observer.finished(report);
  return conclude_copies({report}, arguments);
}

int verify_command(const Arguments& arguments) {
  if (arguments.second.empty()) {
    if (arguments.first.contains('/'))
      fail(Fault::kUsage, "verify needs the replica too: serac verify {} DST", arguments.first);
    return verify_job(arguments);
  }
  TwoSides sides(arguments);
  Route& route = sides.opened.route();
  const ReplicaRecord record = record_of(route, sides.names.target);
  route.settings.snapshots = arguments.snapshots.value_or(record.snapshots);
  route.settings.retention = record.retention;
  if (arguments.check.repair_source) sides.opened.allow_writing_source();
  const CheckReport report = check_table(route, sides.names, arguments.check);
  route.observer.checked(report);
  return conclude_checks({report}, arguments, JobMode::kOneTime);
}

}  // namespace serac
