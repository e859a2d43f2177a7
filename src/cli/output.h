#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "table/report.h"

namespace serac {

void print(std::string_view text);
void print_to_stderr(std::string_view text);

// Ends the text with a line break, and indents its further lines. Other control characters, which a
// table's name or metadata could hold, are shown as spaces.
std::string as_line(std::string_view text);

bool can_ask();
// Returns the answer in lower case.
std::string ask_user(const std::string& question);
// Throws kUsage unless it `is_confirmed` already, or the user agrees to `what` on a terminal.
void confirm(const std::string& what, bool is_confirmed);

std::string list_warnings(const Strings& warnings);
// A report as lines for people.
std::string describe(const TableReport& report, bool dry_run);
// Nothing for one table, or if there is nothing to copy.
std::string describe_total(const std::vector<TableReport>& dry_run);
std::string describe(const CheckReport& report);

// Lines whose cells stand in columns.
std::string as_columns(const std::vector<Strings>& rows);

// "3 tables: 2 replicated, 1 failed".
template <typename Report>
std::string summarize(const std::vector<Report>& reports) {
  std::map<decltype(Report::status), std::size_t> counts;
  for (const Report& report : reports) ++counts[report.status];
  Strings parts;
  for (const auto& [status, count] : counts) parts.push_back(format("{} {}", count, name_of(status)));
  return format("{}{}{}\n", count_of(reports.size(), "table"), parts.empty() ? "" : ": ", join(parts, ", "));
}

// The first 50, indented.
std::string some_lines(const Strings& lines, std::string_view label);

template <typename Report>
void show_reports(const std::vector<Report>& reports, std::string (*describe_one)(const Report&),
                  const Json& json, bool as_json_object) {
  std::string text;
  for (const Report& report : reports) text += describe_one(report);
  print_to_stderr(text);
  if (!json.is_null()) print(as_json_object ? json.dump() + '\n' : summarize(reports));
}

// Shows what would be done, and throws unless the user then agrees.
template <typename Report>
void show_and_confirm(const std::vector<Report>& reports, std::string (*describe_one)(const Report&),
                      const Json& json, const std::string& what, bool as_json_object) {
  show_reports(reports, describe_one, as_json_object && !can_ask() ? json : Json(), true);
  confirm(what, false);
}

}  // namespace serac
