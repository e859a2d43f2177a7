#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <string>

namespace serac {

// Counts each client's requests, second by second. Thread-safe.
class RateLimit {
 public:
  // Takes the limit from SERAC_REQUESTS_PER_SECOND.
  RateLimit();
  explicit RateLimit(std::int64_t per_second) : per_second_(per_second) {}

  bool admits(const std::string& client);

 private:
  std::int64_t per_second_;
  std::mutex mutex_;
  double second_began_ = 0;
  std::map<std::string, std::int64_t> counts_;
};

}  // namespace serac
