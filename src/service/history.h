#pragma once

#include "catalog/table_id.h"
#include "service/database.h"
#include "service/feed.h"
#include "table/report.h"

namespace serac {

// Writes what jobs have done into the database, and announces it. Thread-safe.
class History {
 public:
  // Operations that a crash left running are marked as interrupted.
  History(Database& database, Feed& feed);

  std::int64_t begin_operation(const std::string& job, const std::string& table, std::int64_t start_ms);
  void add_transfers(const std::string& job, std::int64_t operation,
                     const std::vector<FileTransfer>& transfers);
  void end_operation(const std::string& job, std::int64_t operation, const TableReport& report);
  // Of one job, or with no `job` of all.
  void interrupt_operations(const std::string& job);
  // A snapshot that it has already is ignored.
  void add_event(const std::string& job, const TableId& table, const Json& snapshot);

  std::uint64_t bytes_today(const std::string& job);
  // Deletes a bounded amount, and returns whether more is left. Daily totals stay.
  bool forget_before(std::int64_t time_ms);
  void forget_job(const std::string& job);

 private:
  void add_to_totals(const std::string& job, int operations, int failures, std::uint64_t files,
                     std::uint64_t bytes);

  Database& database_;
  Feed& feed_;
};

}  // namespace serac
