#include <algorithm>
#include <list>
#include <ranges>

#include "cli/commands.h"
#include "cli/output.h"
#include "cli/side.h"
#include "config/known_properties.h"
#include "jobs/kinds.h"
#include "recover/displaced.h"
#include "recover/fsck.h"
#include "recover/rebuild.h"

namespace serac {
namespace {

std::string describe_fsck(const FsckReport& report) {
  const Inspection& found = report.found;
  Strings problems;
  for (const BadFile& file : found.problems) {
    Strings facts{std::string(name_of(file.kind))};
    if (file.rows) facts.push_back(count_of(static_cast<std::uint64_t>(*file.rows), "row"));
    if (!file.snapshots.empty())
      facts.push_back(file.snapshots.size() == 1 ? format("snapshot {}", *file.snapshots.begin())
                                                 : count_of(file.snapshots.size(), "snapshot"));
    problems.push_back(format("{}: {} ({})", file.path, file.reason, join(facts, ", ")));
  }
  std::string text =
      as_line(format("{}: {}{}", report.table, name_of(report.status),
                     report.error ? format(": {}", report.error->what())
                                  : format(", {} checked", count_of(found.files_checked, "file"))));
  text += some_lines(problems, "");
  if (!problems.empty())
    text += as_line(found.last_intact_snapshot
                        ? format("  the last intact snapshot is {}", *found.last_intact_snapshot)
                        : "  no snapshot is intact");
  return text + some_lines(report.unreferenced, "nothing references ") +
         some_lines(report.from_replica, "from the replica: ") + some_lines(report.losses, "salvage: ") +
         list_warnings(found.warnings);
}

std::string describe_rebuilt(const RebuiltTable& table) {
  const std::string& place = table.metadata_location.empty() ? table.folder : table.metadata_location;
  return as_line(format("{}: {}: {}\n{}", table.id.to_string(), name_of(table.status), place,
                        table.error ? table.error->what() : table.evidence));
}

std::string describe_displaced(const DisplacedTable& table) {
  return as_line(format("{}: {}{}: {}", table.id.to_string(), name_of(table.status),
                        table.rows ? ", " + count_of(static_cast<std::uint64_t>(*table.rows), "row") : "",
                        table.error ? table.error->what() : table.location)) +
         list_warnings(table.warnings);
}

// The jobs of the config that replicate from that catalog.
std::list<ReplicaJob> open_replica_jobs(const Arguments& arguments, const Catalog& catalog,
                                        Observer& observer) {
  std::list<ReplicaJob> jobs;
  const Config config =
      load_config(arguments.config_file, {Wanted::Kind::kJobsFrom, split(arguments.first, ':').front()});
  for (const JobDefinition& definition : config.jobs | std::views::values) {
    if (ReplicaJob::may_replicate_from(definition, catalog))
      jobs.emplace_back(definition, JobOverrides{.bytes_per_second = arguments.bytes_per_second}, observer);
  }
  return jobs;
}

Warehouse warehouse_to_search(const Arguments& arguments) {
  refuse_password_in_location(arguments.first);
  if (arguments.first.contains('/')) return {absolute_path(arguments.first)};
  const Config config = load_config(arguments.config_file, {Wanted::Kind::kWarehouse, arguments.first});
  const auto found = config.warehouses.find(arguments.first);
  if (found != config.warehouses.end()) return found->second;
  fail(Fault::kUsage, "there is no warehouse '{}', and a location has a / in it{}", arguments.first,
       suggestion(arguments.first, Strings(std::from_range, config.warehouses | std::views::keys)));
}

void ask_for_current_files(const Rebuild& plan, RebuildRequest& request) {
  for (const RebuiltTable& table : plan.tables) {
    if (table.candidates.empty()) continue;
    print_to_stderr(describe_rebuilt(table));
    const std::int64_t number =
        parse_integer(ask_user(format("Which is current: 1 to {}, or none?", table.candidates.size())))
            .value_or(0);
    if (number >= 1 && number <= std::ssize(table.candidates))
      request.chosen_files.push_back(table.candidates[static_cast<std::size_t>(number - 1)]);
  }
}

}  // namespace

int fsck_command(const Arguments& arguments) {
  const Side side(arguments.first, arguments.config_file, arguments.source_properties);
  if (!side.table)
    fail(Fault::kUsage, "{} names no table; write {}namespace.table, or {}'*.*'", arguments.first,
         arguments.first, arguments.first);
  if (side.is_metadata_file && arguments.salvage)
    fail(Fault::kUsage,
         "a salvage commits, so name the table's catalog or its folder, and not a metadata file");
  const bool is_path = !side.folder.empty();
  if (is_path)
    side.catalog->metadata_location(*side.table);  // Throws for a folder that only a catalog can read.
  const std::vector<TableId> tables =
      is_path ? std::vector{*side.table}
              : tables_to_fsck(*side.catalog, Scope::parse(side.table->to_string()));
  TransferResources resources(arguments.limits_for(is_local_path(side.folder + side.warehouse)));
  Observer silent;
  const std::list<ReplicaJob> jobs = arguments.salvage && !is_path && !arguments.without_replica
                                         ? open_replica_jobs(arguments, *side.catalog, silent)
                                         : std::list<ReplicaJob>{};
  FsckRequest request{arguments.check.depth, arguments.salvage, !arguments.yes};
  for (const ReplicaJob& job : jobs) request.jobs.push_back(&job);

  std::vector<FsckReport> reports = fsck_tables(*side.catalog, tables, request, resources);
  const auto can_be_salvaged = [](const FsckReport& report) {
    return report.status == FsckReport::Status::kDamaged && !report.error;
  };
  if (request.salvage && request.dry_run && std::ranges::any_of(reports, can_be_salvaged)) {
    show_and_confirm(reports, describe_fsck, reports_to_json(reports),
                     "This salvages the damaged tables, with the losses above.", arguments.json);
    request.dry_run = false;
    reports = fsck_tables(*side.catalog, tables, request, resources);
  }
  show_reports(reports, describe_fsck, reports_to_json(reports), arguments.json);
  return std::ranges::all_of(reports, &FsckReport::is_well) ? kExitWell : kExitFailed;
}

int rebuild_command(const Arguments& arguments) {
  const CatalogConfig config = load_catalog(arguments.config_file, arguments.second);
  const Warehouse warehouse = warehouse_to_search(arguments);
  const std::unique_ptr<Catalog> catalog = connect(config, {warehouse}, arguments.source_properties);
  TransferResources resources(arguments.limits_for(is_local_path(warehouse.location)));
  RebuildRequest request{warehouse.location, arguments.time_ms, arguments.chosen_files, !arguments.yes};
  Rebuild result = rebuild_catalog(*catalog, request, resources);
  const std::string locked = count_of(result.files_brought_back, "locked file");
  if (request.dry_run) {
    if (can_ask()) ask_for_current_files(result, request);
    if (request.chosen_files != arguments.chosen_files)
      result = rebuild_catalog(*catalog, request, resources);
    show_and_confirm(result.tables, describe_rebuilt, result.to_json(),
                     result.files_brought_back == 0 ? "This registers the tables that were found."
                                                    : format("This brings back {} that someone has deleted "
                                                             "or overwritten, and then registers the tables.",
                                                             locked),
                     arguments.json);
    request.dry_run = false;
    result = rebuild_catalog(*catalog, request, resources);
  }
  if (result.files_brought_back > 0) print_to_stderr(format("brought back {}\n", locked));
  show_reports(result.tables, describe_rebuilt, result.to_json(), arguments.json);
  return std::ranges::contains(result.tables, RebuiltTable::Status::kFailed, &RebuiltTable::status)
             ? kExitFailed
             : kExitWell;
}

int displaced_command(const Arguments& arguments) {
  const Side side(arguments.first.contains(':') ? arguments.first : arguments.first + ':',
                  arguments.config_file, {});
  if (!side.folder.empty()) fail(Fault::kUsage, "name a catalog, and not a path");
  side.catalog->check_exists();
  ThreadPool pool(ThreadPool::kUsualWidth);
  std::vector<DisplacedTable> tables = list_displaced(
      *side.catalog, side.table.transform([](const TableId& id) { return Scope::parse(id.to_string()); }),
      pool);
  if (arguments.purge && !tables.empty()) {
    if (!arguments.yes)
      show_and_confirm(tables, describe_displaced, reports_to_json(tables),
                       "This drops the tables above, and deletes their files for good.", arguments.json);
    purge_displaced(*side.catalog, tables, pool);
  }
  std::string text;
  for (const DisplacedTable& table : tables) text += describe_displaced(table);
  answer(arguments, reports_to_json(tables), text + summarize(tables));
  return std::ranges::contains(tables, DisplacedTable::Status::kFailed, &DisplacedTable::status) ? kExitFailed
                                                                                                 : kExitWell;
}

}  // namespace serac
