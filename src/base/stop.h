#pragma once

#include <stop_token>

namespace serac {

// Makes `token` this thread's stop token while the scope lives. Waits, retries, HTTP requests and
// ThreadPool loops all heed it. A default token shields work that must not stop halfway.
class StopScope {
 public:
  explicit StopScope(std::stop_token token = {});
  ~StopScope();
  StopScope(const StopScope&) = delete;
  StopScope& operator=(const StopScope&) = delete;

 private:
  std::stop_token outer_;
};

const std::stop_token& current_stop_token();
// Both throw kStopped.
void throw_if_stopped();
void sleep_seconds(double seconds);

}  // namespace serac
