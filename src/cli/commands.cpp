#include "cli/commands.h"

#include <algorithm>

#include "base/error.h"
#include "cli/connection.h"
#include "cli/jobs.h"
#include "cli/output.h"
#include "cli/side.h"
#include "config/config_file.h"
#include "replicate/restore.h"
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
        connection(std::move(source.catalog), std::move(target.catalog),
                   {.source_warehouse = source.warehouse, .target_warehouse = target.warehouse}, arguments,
                   limits_for(arguments, is_local(source) && is_local(target))) {}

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
  Connection connection;
};

// With no job to say so, the replica itself tells what history it is meant to have.
ReplicaRecord record_of(const Route& route, const TableId& target,
                        std::optional<CatalogEntry> entry = std::nullopt) {
  std::optional<ReplicaRecord> record;
  failure_of([&] {
    if (!entry) entry = route.target.load(target);
    if (entry) record = ReplicaRecord::read(entry->metadata);
  });
  return record.value_or(ReplicaRecord{});
}

}  // namespace

int copy_command(const Arguments& arguments) {
  TwoSides sides(arguments);
  Route& route = sides.connection.route();
  std::optional<TablePair> pair;
  throw_usage_mistakes_of([&] { pair = TablePair::load(route, sides.names); });
  if (!pair || pair->target)
    route.settings.retention =
        record_of(route, sides.names.target, pair ? pair->target : std::nullopt).retention;
  const TableReport report = replicate_table(route, sides.names, options_of(arguments), std::move(pair));
  route.observer.finished(report);
  return conclude_copies({report}, arguments);
}

int restore_command(const Arguments& arguments) {
  const Replication job =
      load_config(arguments.config_file).job_as<Replication>(arguments.first, "replication");
  const TableId table = TableId::parse(arguments.second);
  const std::string& name = arguments.restored_name;
  const RestoreRequest request{table,
                               name.empty()         ? table
                               : name.contains('.') ? TableId::parse(name)
                                                    : TableId{table.space, name},
                               arguments.snapshot_id,
                               arguments.time_ms,
                               arguments.overwrite,
                               arguments.dry_run};
  Connection back(connect_target(job), connect_source(job), reversed(ReplicaSettings::of(job)), arguments,
                  limits_for(arguments, is_all_local(job)));
  const TableReport report = restore_table(back.route(), request);
  back.route().observer.finished(report);
  return conclude_copies({report}, arguments);
}

int verify_command(const Arguments& arguments) {
  if (arguments.second.empty()) {
    if (arguments.first.contains('/'))
      fail(Fault::kUsage, "verify needs the replica too: serac verify {} DST", arguments.first);
    return verify_job(arguments);
  }
  TwoSides sides(arguments);
  Route& route = sides.connection.route();
  const ReplicaRecord record = record_of(route, sides.names.target);
  route.settings.snapshots = arguments.snapshots.value_or(record.snapshots);
  route.settings.retention = record.retention;
  const CheckReport report = check_table(route, sides.names, arguments.check);
  route.observer.checked(report);
  return conclude_checks({report}, arguments, JobMode::kOneTime);
}

}  // namespace serac
