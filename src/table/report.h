#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "base/json.h"
#include "base/text.h"
#include "config/config.h"

namespace serac {

enum class TableStatus : std::uint8_t { kReplicated, kUnchanged, kSkipped, kFailed };

enum class OperationType : std::uint8_t { kCommit, kCreate, kRename, kReplace, kDrop };

// A change in the source that may be a mistake, and that a restore can undo.
struct Loss {
  std::string what;  // Follows the table's name in a sentence.
  std::int64_t restore_to_ms = 0;
  std::int64_t rows = 0;  // That the table had then.

  std::string describe() const;
  Json to_json() const;
};

// That a copy would send to object stores.
struct Requests {
  std::uint64_t reads = 0;
  std::uint64_t writes = 0;
};

// The outcome of one operation.
struct TableReport {
  void set_failure(const Error& failure);
  // For a table that the job cannot carry.
  void skip(const std::string& reason);
  // Why it has failed or was skipped.
  std::optional<Error> failure() const;

  std::string table;
  TableStatus status = TableStatus::kFailed;
  std::string metadata_location;
  std::uint64_t files_copied = 0;  // Data, delete and statistics files.
  std::uint64_t bytes_copied = 0;
  Strings warnings;
  std::string error;
  ErrorKind error_kind;
  OperationType type = OperationType::kCommit;
  Moment started = Moment::now();
  bool is_recovery_point = true;     // It has brought over all that the source had committed when it started.
  bool changed_since = false;        // The source is known to have moved on.
  bool deletion_held = false;        // A mass deletion waits to be confirmed.
  std::optional<std::int64_t> rows;  // After a commit, as far as its summary tells.
  std::optional<Loss> loss;
  Strings assessment;                // What a migration or an extract does with the table's files or columns.
  std::optional<Requests> requests;  // A dry run's estimate.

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

enum class DamagedSide : std::uint8_t { kReplica, kSource, kUnknown };

struct Problem {
  std::string path;
  std::string reason;
  DamagedSide side = DamagedSide::kReplica;

  auto operator<=>(const Problem&) const = default;
};

// What a check found in one table.
struct CheckReport {
  void set_failure(const Error& failure);

  std::string table;
  CheckStatus status = CheckStatus::kFailed;
  std::string metadata_location;
  std::int64_t commits_behind = 0;
  std::uint64_t files_checked = 0;
  std::vector<Problem> problems;
  std::vector<Problem> repaired;
  std::map<std::string, std::uint64_t> replaced_values;  // Of a stream's table, by column.
  Strings warnings;
  std::string error;
  ErrorKind error_kind;
  bool is_absent = false;     // The target has no such table, which is its one problem.
  bool is_left_over = false;  // The job made it, and the source has dropped it since.

  Json to_json() const;
};

std::string_view name_of(TableStatus status);
std::string_view name_of(OperationType type);
std::string_view name_of(CheckStatus status);

template <typename Report>
Json reports_to_json(const std::vector<Report>& reports) {
  Json tables = Json::array();
  for (const Report& report : reports) tables.push_back(report.to_json());
  return Json::object({{"tables", std::move(tables)}});
}

// Sets `code` and `remedies`, which say to programs what an error's message says to people.
void add_error_code(Json& object, const std::optional<Error>& error);

struct CheckOptions {
  Depth depth = Depth::kFiles;
  bool repair = false;
  bool overwrite = false;  // Lets a repair replace what may not be serac's, and take the source to be right.
  bool repair_source = false;
  bool scrub = false;  // Checks the replica against its checksums, and asks nothing of the source.
};

// Being behind is the normal state of a continuous job alone.
bool is_acceptable(const CheckReport& report, JobMode mode);

}  // namespace serac
