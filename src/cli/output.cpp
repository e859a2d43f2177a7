#include "cli/output.h"

#include <unistd.h>
#include <algorithm>
#include <cctype>
#include <cstdio>
#include <iostream>
#include <ranges>

#include "base/error.h"

namespace serac {
namespace {

void write(std::FILE* stream, std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stream);
  std::fflush(stream);
}

std::string list_problems(const std::vector<Problem>& problems, std::string_view label) {
  Strings lines;
  for (const Problem& problem : problems) lines.push_back(format("{}: {}", problem.path, problem.reason));
  return some_lines(lines, label);
}

}  // namespace

std::string some_lines(const Strings& lines, std::string_view label) {
  constexpr std::size_t kMostShown = 50;
  std::string text;
  for (const std::string& line : lines | std::views::take(kMostShown))
    text += as_line(format("  {}{}", label, line));
  if (lines.size() <= kMostShown) return text;
  return text + as_line(format("  and {} more, which --json lists", lines.size() - kMostShown));
}

void print(std::string_view text) { write(stdout, text); }

void print_to_stderr(std::string_view text) { write(stderr, text); }

std::string as_line(std::string_view text) {
  std::string shown;
  for (const char letter : text) {
    if (letter == '\n') {
      shown += "\n  ";
    } else {
      shown += std::iscntrl(static_cast<unsigned char>(letter)) != 0 ? ' ' : letter;
    }
  }
  return shown + '\n';
}

std::string list_warnings(const Strings& warnings) {
  std::string text;
  for (const std::string& warning : warnings) text += as_line("  warning: " + warning);
  return text;
}

std::string describe(const Requests& requests) {
  if (requests.reads + requests.writes == 0) return "";
  return format(", in about {} and {}", count_of(requests.reads, "read"), count_of(requests.writes, "write"));
}

std::string describe(const TableReport& report, bool dry_run) {
  std::string outcome(name_of(report.status));
  if (report.status == TableStatus::kReplicated && report.type == OperationType::kDrop) {
    outcome = "dropped, as in the source";
  } else if (report.status == TableStatus::kReplicated) {
    outcome = format("{} {}, {}", dry_run ? "would copy" : "replicated",
                     count_of(report.files_copied, "file"), format_bytes(report.bytes_copied));
    outcome += describe(report.requests.value_or(Requests{}));
  }
  std::string text =
      as_line(format("{}: {}{}{}", report.table, outcome, report.error.empty() ? "" : ": ", report.error));
  for (const std::string& line : report.assessment) text += as_line("  " + line);
  text += list_warnings(report.warnings);
  return report.loss ? text + as_line("  it " + report.loss->describe()) : text;
}

std::string describe_total(const std::vector<TableReport>& dry_run) {
  TableReport total{.table = "In all", .status = TableStatus::kReplicated};
  Requests requests;
  for (const TableReport& report : dry_run) {
    total.files_copied += report.files_copied;
    total.bytes_copied += report.bytes_copied;
    requests.reads += report.requests.value_or(Requests{}).reads;
    requests.writes += report.requests.value_or(Requests{}).writes;
  }
  total.requests = requests;
  return dry_run.size() > 1 && total.files_copied > 0 ? describe(total, true) : "";
}

std::string describe(const CheckReport& report) {
  std::string outcome(name_of(report.status));
  if (report.status == CheckStatus::kBehind) {
    outcome =
        "intact, and behind by " + count_of(static_cast<std::uint64_t>(report.commits_behind), "commit");
  } else if (report.status == CheckStatus::kConsistent && report.files_checked > 0) {
    outcome += format(", {} checked", count_of(report.files_checked, "file"));
  }
  return as_line(
             format("{}: {}{}{}", report.table, outcome, report.error.empty() ? "" : ": ", report.error)) +
         list_problems(report.problems, "") + list_problems(report.repaired, "repaired ") +
         list_warnings(report.warnings);
}

std::string as_columns(const std::vector<Strings>& rows) {
  const auto width_of = [](const std::string& cell) {
    return static_cast<std::size_t>(
        std::ranges::count_if(cell, [](unsigned char byte) { return (byte & 0xc0U) != 0x80U; }));
  };
  std::vector<std::size_t> widths;
  for (const Strings& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], width_of(row[i]));
  }
  std::string text;
  for (const Strings& row : rows) {
    std::string cells;
    for (std::size_t i = 0; i < row.size(); ++i)
      cells += row[i] + std::string(widths[i] - width_of(row[i]) + 2, ' ');
    std::ranges::replace(cells, '\n', ' ');
    text += as_line(cells.erase(cells.find_last_not_of(' ') + 1));
  }
  return text;
}

bool can_ask() { return isatty(STDIN_FILENO) != 0; }

std::string ask_user(const std::string& question) {
  print_to_stderr(question + ' ');
  std::string answer;
  std::getline(std::cin, answer);
  return to_lower(trim(answer));
}

void confirm(const std::string& what, bool is_confirmed) {
  if (is_confirmed) return;
  if (!can_ask()) fail(Fault::kUsage, "{} To go ahead, add --yes", what);
  if (!ask_user(what + " Go ahead? [y/N]").starts_with('y')) fail(Fault::kUsage, "nothing was changed");
}

}  // namespace serac
