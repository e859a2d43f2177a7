#include "recover/move.h"

#include <algorithm>

#include "cli/commands.h"
#include "cli/output.h"
#include "cli/side.h"

namespace serac {
namespace {

std::string describe_moved(const MovedTable& table) {
  return as_line(format("{}: {}{}{}", table.id.to_string(), name_of(table.status),
                        table.new_name == table.id ? "" : ", as " + table.new_name.to_string(),
                        table.error ? format(": {}", table.error->what()) : "")) +
         list_warnings(table.warnings);
}

}  // namespace

int move_command(const Arguments& arguments) {
  const Side from(arguments.first, arguments.config_file, {});
  const Side to(arguments.second.contains(':') ? arguments.second : arguments.second + ':',
                arguments.config_file, {});
  if (!from.folder.empty() || !from.table || to.table)
    fail(Fault::kUsage,
         "write the tables as CATALOG:SCOPE, and the new catalog as CATALOG:; --rename gives them other "
         "names");
  ThreadPool pool(ThreadPool::kUsualWidth);
  MoveRequest request{
      {Scope::parse(from.table->to_string())}, arguments.renaming, arguments.dry_run || !arguments.yes};
  std::vector<MovedTable> tables = move_tables(*from.catalog, *to.catalog, request, pool);
  if (!arguments.dry_run &&
      std::ranges::contains(tables, MovedTable::Status::kPlanned, &MovedTable::status)) {
    show_and_confirm(
        tables, describe_moved, reports_to_json(tables),
        "This moves the planned tables. Their readers and writers must then use the new catalog.",
        arguments.json);
    request.dry_run = false;
    tables = move_tables(*from.catalog, *to.catalog, request, pool);
  }
  show_reports(tables, describe_moved, reports_to_json(tables), arguments.json);
  return std::ranges::contains(tables, MovedTable::Status::kFailed, &MovedTable::status) ? kExitFailed
                                                                                         : kExitWell;
}

}  // namespace serac
