#include <algorithm>
#include <fstream>
#include <ranges>

#include "cli/commands.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "jobs/kinds.h"
#include "recover/audit.h"
#include "recover/restore.h"
#include "recover/window.h"

namespace serac {
namespace {

constexpr std::size_t kMostStatesShown = 40;

JobDefinition job_named(const Arguments& arguments) {
  return load_job(arguments.config_file, arguments.first).job(arguments.first);
}

std::string describe_plan(const std::vector<RestoreReport>& reports) {
  std::vector<Strings> rows{{"TABLE", "AS", "SNAPSHOT", "ROWS", "TO COPY", ""}};
  for (const RestoreReport& report : reports) {
    const bool copies = report.status == TableStatus::kReplicated;
    rows.push_back(
        {report.table, report.restored_as, or_null(report.snapshot_id).text(), or_null(report.rows).text(),
         copies ? format("{}, {}", count_of(report.files_copied, "file"), format_bytes(report.bytes_copied))
                : std::string(name_of(report.status)),
         copies ? join(report.warnings, "; ") : report.error});
  }
  return as_columns(rows);
}

std::string last_moment(std::int64_t until_ms) {
  return until_ms == kForever ? "now" : format_exact_time(until_ms - 1);
}

// With several tables, states that follow each other make one line.
std::string describe_window(const TableWindow& window, bool shows_states) {
  if (window.error) return as_line(format("{}: failed: {}", window.table, window.error->what()));
  constexpr std::array kNotes{"", "rows and schema only", "the source no longer tells whether it changed"};
  std::vector<TableWindow::State> states;
  for (const TableWindow::State& state : window.states) {
    const bool continues =
        !shows_states && !states.empty() && states.back().until_ms == state.from_ms &&
        (state.kind == Period::Kind::kLastSeen) == (states.back().kind == Period::Kind::kLastSeen);
    if (continues) states.back().until_ms = state.until_ms;
    if (!continues) states.push_back(state);
  }
  std::vector<Strings> rows;
  for (const TableWindow::State& state : states) {
    const bool has_note = shows_states || state.kind == Period::Kind::kLastSeen;
    Strings& row =
        rows.emplace_back(Strings{"", format_exact_time(state.from_ms), "to " + last_moment(state.until_ms)});
    if (shows_states && state.snapshot_id) row.push_back(format("snapshot {}", *state.snapshot_id));
    if (shows_states && state.rows) row.push_back(count_of(static_cast<std::uint64_t>(*state.rows), "row"));
    row.emplace_back(has_note ? kNotes.at(std::to_underlying(state.kind)) : "");
  }
  for (const TableWindow::Gap& gap : window.gaps())
    rows.push_back({"", format_exact_time(gap.from_ms), "to " + last_moment(gap.until_ms), "gap"});
  std::ranges::sort(rows);
  const std::size_t hidden = rows.size() - std::min(rows.size(), kMostStatesShown);
  return as_line(window.table +
                 (hidden > 0 ? format(", from {}; --json has {} more",
                                      format_exact_time(states.front().from_ms), count_of(hidden, "line"))
                             : "")) +
         as_columns({rows.begin() + static_cast<std::ptrdiff_t>(hidden), rows.end()}) +
         list_warnings(window.warnings);
}

}  // namespace

int restore_command(const Arguments& arguments) {
  const JobDefinition definition = job_named(arguments);
  RestoreRequest request{scopes_of(arguments),
                         arguments.renaming,
                         arguments.restored_name,
                         arguments.time_ms,
                         arguments.snapshot_id,
                         arguments.overwrite,
                         true};
  Observer silent;
  const bool is_of_many = !request.is_of_one_table();
  if (is_of_many && !arguments.dry_run && !arguments.yes && can_ask()) {
    print_to_stderr(describe_plan(restore_tables(ReplicaJob(definition, arguments, silent), request)));
    confirm("This restores the tables above.", false);
  }
  request.dry_run = arguments.dry_run;
  Progress progress(arguments.dry_run);
  const bool shows_plan = is_of_many && arguments.dry_run;
  const std::vector<RestoreReport> reports =
      restore_tables(ReplicaJob(definition, arguments, shows_plan ? silent : progress), request);
  if (arguments.json) {
    print(reports_to_json(reports).dump() + '\n');
  } else if (is_of_many) {
    print(arguments.dry_run ? describe_plan(reports) + "Nothing was written.\n" : summarize(reports));
  } else if (reports.front().status != TableStatus::kFailed && !reports.front().metadata_location.empty()) {
    print(reports.front().metadata_location + '\n');
  }
  return std::ranges::contains(reports, TableStatus::kFailed, &RestoreReport::status) ? kExitFailed
                                                                                      : kExitWell;
}

int history_command(const Arguments& arguments) {
  Progress progress(false);
  const ReplicaJob job(job_named(arguments), arguments, progress);
  const std::vector<TableWindow> windows = list_windows(job, scopes_of(arguments));
  if (windows.empty()) fail(Cause::kNoTables, "the target has no replica of such a table");
  const Json history = history_to_json(job, windows);
  std::string text;
  for (const TableWindow& window : windows) text += describe_window(window, windows.size() == 1);
  answer(arguments, history,
         format("{}Past states take {} in the target.\n", text,
                format_bytes(static_cast<std::uint64_t>(history.integer("window_bytes")))));
  return std::ranges::any_of(windows, [](const TableWindow& window) { return window.error.has_value(); })
             ? kExitFailed
             : kExitWell;
}

int report_command(const Arguments& arguments) {
  Progress progress(false);
  const Json audit = audit_job(ReplicaJob(job_named(arguments), arguments, progress));
  if (!arguments.html_file.empty() &&
      !(std::ofstream(arguments.html_file) << audit_page(audit) << std::flush))
    fail_with_errno("write", arguments.html_file);
  std::vector<Strings> rows{audit_columns()};
  rows.append_range(audit["tables"].items() | std::views::transform(audit_row));
  if (audit.has("source_error"))
    progress.warned("the source does not answer: " + audit.string("source_error"));
  print(arguments.json                ? audit.dump() + '\n'
        : arguments.html_file.empty() ? as_columns(rows)
                                      : arguments.html_file + '\n');
  const bool has_fault = std::ranges::any_of(audit["tables"].items(), [](const Json& table) {
    return std::ranges::contains(std::array{"missing", "damaged", "failed"}, table.string("status"));
  });
  return has_fault || audit.has("source_error") ? kExitFailed : kExitWell;
}

}  // namespace serac
