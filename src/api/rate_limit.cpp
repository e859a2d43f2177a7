#include "api/rate_limit.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/text.h"

namespace serac {

RateLimit::RateLimit()
    : per_second_(
          parse_integer(environment_variable("SERAC_REQUESTS_PER_SECOND").value_or("5000")).value_or(0)) {
  if (per_second_ <= 0) fail(Fault::kUsage, "SERAC_REQUESTS_PER_SECOND must be a whole number above 0");
}

bool RateLimit::admits(const std::string& client) {
  const std::scoped_lock lock(mutex_);
  if (const double now = steady_seconds(); now - second_began_ >= 1) {
    second_began_ = now;
    counts_.clear();
  }
  return ++counts_[client] <= per_second_;
}

}  // namespace serac
