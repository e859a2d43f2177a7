#include "cli/interrupt.h"

#include <pthread.h>

#include <csignal>
#include <cstdlib>

namespace serac {
namespace {

constexpr int kSignalExitBase = 128;

sigset_t stop_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  return signals;
}

}  // namespace

Interrupt::Interrupt() {
  std::signal(SIGPIPE, SIG_IGN);
  const sigset_t signals = stop_signals();
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  waiter_ = std::jthread([this](const std::stop_token& done) { wait_for_signals(done); });
}

Interrupt::~Interrupt() {
  waiter_.request_stop();
  pthread_kill(waiter_.native_handle(), SIGINT);
}

int Interrupt::exit_code() const { return kSignalExitBase + signal_; }

void Interrupt::wait_for_signals(const std::stop_token& done) {
  const sigset_t signals = stop_signals();
  for (int number = 0; sigwait(&signals, &number) == 0 && !done.stop_requested();) {
    if (signal_.exchange(number) != 0) std::_Exit(exit_code());
    source_.request_stop();
  }
}

}  // namespace serac
