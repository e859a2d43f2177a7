#pragma once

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

// A report as lines for people.
std::string describe(const TableReport& report, bool dry_run);
std::string describe(const CheckReport& report);

// Lines whose cells stand in columns.
std::string as_columns(const std::vector<Strings>& rows);

// "3 tables: 2 replicated, 1 failed".
template <typename Report>
std::string summarize(const std::vector<Report>& reports);

template <typename Report>
std::string as_json(const std::vector<Report>& reports) {
  Json tables = Json::array();
  for (const Report& report : reports) tables.push_back(report.to_json());
  return Json::object({{"tables", std::move(tables)}}).dump() + '\n';
}

}  // namespace serac
