#pragma once

#include "base/error.h"

namespace serac {

// Exponential backoff with jitter.
struct RetryPolicy {
  int retries = 7;
  double first_wait_seconds = 0.1;
  double longest_wait_seconds = 20;

  void wait_before_retry(int failures) const;

  // Repeats `attempt` while it throws kTransient.
  template <typename Attempt>
  auto run(const Attempt& attempt) const {
    for (int failures = 1;; ++failures) {
      try {
        return attempt();
      } catch (const Error& error) {
        if (error.fault() != Fault::kTransient || retries == 0) throw;
        if (failures > retries) fail(Fault::kTransient, "{} (tried {} times)", error.what(), failures);
      }
      wait_before_retry(failures);
    }
  }
};

}  // namespace serac
