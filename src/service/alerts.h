#pragma once

#include <cstdint>
#include <set>
#include <string>

#include "base/clock.h"
#include "base/http.h"
#include "base/json.h"

namespace serac {

struct AlertSettings {
  std::string webhook;
  std::int64_t lag_ms = 15 * kMinuteMs;
  std::int64_t failing_tables = 1;
};

// Calls a webhook when a job passes a threshold, and again when it is back. For one thread.
class Alerts {
 public:
  explicit Alerts(AlertSettings settings);

  // Takes a job as the API shows it. A call that fails is made again at the next review.
  void review(const Json& job);

 private:
  void update(const Json& job, const std::string& alert, const std::string& complaint);

  const AlertSettings settings_;
  HttpClient http_;
  std::set<std::string> firing_;
};

}  // namespace serac
