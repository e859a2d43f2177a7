#pragma once

#include <atomic>
#include <stop_token>
#include <thread>

namespace serac {

// Turns the first SIGINT or SIGTERM into a stop request; a second ends the process at once. It must
// be made before any other thread.
class Interrupt {
 public:
  Interrupt();
  ~Interrupt();

  std::stop_token token() const { return source_.get_token(); }
  // As a shell would report the signal.
  int exit_code() const;

 private:
  void wait_for_signals(const std::stop_token& done);

  std::stop_source source_;
  std::atomic<int> signal_ = 0;
  std::jthread waiter_;
};

}  // namespace serac
