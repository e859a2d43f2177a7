#pragma once

#include <array>
#include <cstdint>
#include <mutex>
#include <optional>

#include "base/json.h"
#include "table/report.h"

namespace serac {

// How many of a stream's changes have passed each stage since the process started. Thread-safe.
class StageCounts {
 public:
  void add(Stage stage, std::uint64_t changes, std::int64_t source_ms);
  // Returns whether the warning is another than before.
  bool set_retained_wal(std::uint64_t bytes, const std::string& warning);
  void add_to(Json& status) const;

 private:
  struct Count {
    std::uint64_t changes = 0;
    Json time_ms;
    Json lag_ms;
  };

  mutable std::mutex mutex_;
  std::array<Count, kStageNames.size()> counts_;
  Json retained_wal_bytes_;
  std::string wal_warning_;
};

}  // namespace serac
