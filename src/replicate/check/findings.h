#pragma once

#include <mutex>
#include <vector>

#include "replicate/carrier.h"
#include "table/report.h"

namespace serac {

// What is wrong with one replica. Thread-safe.
class Findings {
 public:
  void add(std::string path, std::string reason);
  // For a file that repair is to replace. Only the first reason given for it is kept.
  void add_damaged(const std::string& path, std::optional<std::uint64_t> recorded_length, std::string reason);

  // Sorted.
  std::vector<Problem> problems() const;
  Damage damage() const;

 private:
  mutable std::mutex mutex_;
  std::vector<Problem> problems_;
  Damage damage_;
};

}  // namespace serac
