#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/json.h"
#include "base/text.h"

namespace serac {

enum class TableStatus : std::uint8_t { kReplicated, kUnchanged, kSkipped, kFailed };

// The outcome of one operation.
struct TableReport {
  std::string table;
  TableStatus status = TableStatus::kFailed;
  std::string metadata_location;
  std::uint64_t files_copied = 0;  // Data, delete and statistics files.
  std::uint64_t bytes_copied = 0;
  Strings warnings;
  std::string error;

  Json to_json() const;
};

enum class CheckStatus : std::uint8_t { kConsistent, kBehind, kInconsistent, kSkipped, kFailed };

struct Problem {
  std::string path;
  std::string reason;

  auto operator<=>(const Problem&) const = default;
};

// What a check found in one table.
struct CheckReport {
  std::string table;
  CheckStatus status = CheckStatus::kFailed;
  std::string metadata_location;
  std::int64_t commits_behind = 0;
  std::uint64_t files_checked = 0;
  std::vector<Problem> problems;
  std::vector<Problem> repaired;
  std::string error;

  Json to_json() const;
};

std::string_view name_of(TableStatus status);
std::string_view name_of(CheckStatus status);

}  // namespace serac
