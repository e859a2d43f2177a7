#pragma once

#include <map>
#include <mutex>

#include "table/observer.h"

namespace serac {

// Where each of a job's tables stands. Thread-safe.
class Board : public Observer {
 public:
  // Takes what to_saved gave, or null.
  explicit Board(const Json& saved);

  // Nothing that an earlier run knew counts as current until this one has looked.
  void begin_run(bool continuous);
  void end_run(bool looked_at_all);

  void warned(const std::string& message) override;
  void queued(const std::string& name) override;
  void polled(std::int64_t time_ms, const std::string& error) override;
  void vanished(const std::string& name, bool kept) override;
  void missing(const std::string& name) override;
  void planned(const std::string& name, std::uint64_t files, std::uint64_t bytes) override;
  void advanced(const std::string& name, std::uint64_t files, std::uint64_t bytes) override;
  void finished(const TableReport& report) override;

  // Sorted by name.
  std::vector<Json> tables() const;
  // The counts of tables by state, and the worst lag and recovery point.
  Json summary() const;
  Json to_saved() const;

 private:
  struct Table {
    std::string state = "waiting";  // Or copying, current, failing, dropped, skipped.
    std::int64_t recovery_point_ms = 0;
    std::int64_t first_seen_ms = 0;
    bool is_from_earlier_run = false;
    bool deletion_held = false;
    std::string error;
    Strings warnings;
    std::uint64_t planned_bytes = 0;
    std::uint64_t done_bytes = 0;
  };

  Table& table_named(const std::string& name);
  std::int64_t recovery_point_ms(const Table& table) const;
  std::optional<std::int64_t> lag_ms(const Table& table) const;
  Json describe(const std::string& name, const Table& table) const;

  mutable std::mutex mutex_;
  std::map<std::string, Table> tables_;
  bool continuous_ = false;
  bool running_ = false;
  std::int64_t polled_ms_ = 0;
  std::string poll_error_;
  Strings warnings_;
};

}  // namespace serac
