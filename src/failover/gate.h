#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>

namespace serac {

// Lets this process's writes through, until a switch closes it. Waiting throws kStopped.
class Gate {
 public:
  using Pass = std::shared_ptr<void>;

  // Waits while it is closed. A write lasts as long as its pass.
  Pass enter();
  // Waits until no write is under way. It opens again when the pass ends.
  Pass close();

 private:
  std::mutex mutex_;
  std::condition_variable_any changed_;
  int writes_ = 0;
  bool is_closed_ = false;
};

}  // namespace serac
