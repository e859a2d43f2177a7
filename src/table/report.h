#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <array>
#include "base/json.h"
#include "base/text.h"
#include "config/config.h"

namespace serac {

enum class TableStatus : std::uint8_t { kReplicated, kUnchanged, kSkipped, kFailed };

enum class OperationType : std::uint8_t { kCommit, kCreate, kRename, kReplace, kDrop };

// The outcome of one operation.
struct TableReport {
  std::string table;
  TableStatus status = TableStatus::kFailed;
  std::string metadata_location;
  std::uint64_t files_copied = 0;  // Data, delete and statistics files.
  std::uint64_t bytes_copied = 0;
  Strings warnings;
  std::string error;
  OperationType type = OperationType::kCommit;
  std::int64_t start_ms = 0;   // What the source had committed by then is what it brought over.
  bool changed_since = false;  // The source is known to have moved on.
  bool deletion_held = false;  // A mass deletion waits for the operator's word.
  bool met_damage = false;

  Json to_json() const;
};

enum class Stage : std::uint8_t { kRead, kStaged, kCompacted, kPublished };

constexpr std::array<std::string_view, 4> kStageNames{"read", "staged", "compacted", "published"};

struct FileTransfer {
  std::string from;
  std::string to;
  std::uint64_t bytes = 0;
  std::int64_t start_ms = 0;
  std::int64_t duration_ms = 0;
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
std::string_view name_of(OperationType type);
std::string_view name_of(CheckStatus status);

struct CheckOptions {
  Depth depth = Depth::kFiles;
  bool repair = false;
  bool overwrite = false;  // Lets a repair replace what may not be serac's.
};

// Being behind is the normal state of a continuous job alone.
bool is_acceptable(const CheckReport& report, JobMode mode);

}  // namespace serac
