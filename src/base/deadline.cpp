#include "base/deadline.h"

#include <thread>

#include "base/clock.h"
#include "base/error.h"
#include "base/stop.h"

namespace serac {

bool run_until(const std::stop_token& other, const std::function<void()>& work) {
  std::stop_source either;
  const auto fire = [&] { either.request_stop(); };
  const std::stop_callback on_own(current_stop_token(), fire);
  const std::stop_callback on_other(other, fire);
  try {
    const StopScope stoppable(either.get_token());
    work();
    return true;
  } catch (const Error& error) {
    if (error.fault() != Fault::kStopped || current_stop_token().stop_requested()) throw;
    return false;
  }
}

void run_within(double seconds, std::string_view what, const std::function<void()>& work) {
  std::stop_source expiry;
  const std::jthread timer = in_background([&] {
    sleep_seconds(seconds);
    expiry.request_stop();
  });
  if (!run_until(expiry.get_token(), work))
    fail(Fault::kTransient, "{} took longer than {}", what, format_duration(seconds));
}

std::jthread in_background(std::function<void()> work) {
  return std::jthread([run = std::move(work)](const std::stop_token& stop) {
    const StopScope stoppable(stop);
    ignoring_errors(run);
  });
}

std::unique_lock<std::timed_mutex> lock_unless_stopped(std::timed_mutex& mutex) {
  std::unique_lock lock(mutex, std::defer_lock);
  while (!lock.try_lock_for(std::chrono::milliseconds(50))) throw_if_stopped();
  return lock;
}

}  // namespace serac
