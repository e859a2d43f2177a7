#include "base/retry.h"

#include <algorithm>
#include <cmath>

#include "base/hash.h"
#include "base/stop.h"

namespace serac {

void RetryPolicy::wait_before_retry(int failures) const {
  const double ceiling = std::min(longest_wait_seconds, std::ldexp(first_wait_seconds, failures - 1));
  sleep_seconds(ceiling * static_cast<double>(500 + random_integer() % 500) / 1000);
}

}  // namespace serac
