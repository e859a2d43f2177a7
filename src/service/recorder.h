#pragma once

#include <atomic>

#include "service/board.h"
#include "service/history.h"
#include "service/stage_counts.h"

namespace serac {

// A board that also writes a job's operations into the history and the log.
class Recorder : public Board {
 public:
  Recorder(const Json& saved, std::string job, Database& database, History& history);

  void warned(const std::string& message) override;
  void planned(const std::string& table, std::uint64_t files, std::uint64_t bytes) override;
  void transferred(const std::string& table, const FileTransfer& transfer) override;
  void finished(const TableReport& report) override;
  void passed(Stage stage, const std::string& table, std::uint64_t changes, std::int64_t source_ms) override;
  void retained_wal(std::uint64_t bytes, const std::string& warning) override;

  // Stores the transfers that wait in memory.
  void flush();
  // For when the run has ended, with operations unfinished.
  void abandon_operations();
  std::uint64_t bytes_today();

  // Since the process started.
  std::atomic<std::uint64_t> bytes_copied = 0;
  std::atomic<std::uint64_t> files_copied = 0;
  std::atomic<std::uint64_t> operations = 0;
  std::atomic<std::uint64_t> failures = 0;
  StageCounts stages;

 private:
  struct Open {
    std::int64_t id = 0;  // 0 until it is stored. A short operation is stored only as it ends.
    std::int64_t start_ms = 0;
    std::vector<FileTransfer> transfers;
  };

  void store(const std::string& table, Open& operation, const TableReport* end);

  const std::string job_;
  Database& database_;
  History& history_;
  std::mutex mutex_;
  std::map<std::string, Open> open_;
};

}  // namespace serac
