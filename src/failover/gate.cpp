#include "failover/gate.h"

#include "base/stop.h"

namespace serac {

Gate::Pass Gate::enter() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, current_stop_token(), [&] { return !is_closed_; });
  throw_if_stopped();
  ++writes_;
  return {nullptr, [this](void*) {
            const std::scoped_lock leaving(mutex_);
            --writes_;
            changed_.notify_all();
          }};
}

Gate::Pass Gate::close() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, current_stop_token(), [&] { return !is_closed_; });
  throw_if_stopped();
  is_closed_ = true;
  Pass pass(nullptr, [this](void*) {
    const std::scoped_lock opening(mutex_);
    is_closed_ = false;
    changed_.notify_all();
  });
  changed_.wait(lock, current_stop_token(), [&] { return writes_ == 0; });
  lock.unlock();
  throw_if_stopped();
  return pass;
}

}  // namespace serac
