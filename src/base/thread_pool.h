#pragma once

#include <cstddef>
#include <functional>
#include <memory>

namespace serac {

// Runs loops in parallel. The caller works on its own loop and idle threads help, so loops can nest
// without deadlock. Helpers favour the newest loop, which finishes started work before taking more.
class ThreadPool {
 public:
  // `threads` counts the caller. The others start when there is work for them.
  explicit ThreadPool(std::size_t threads);
  ~ThreadPool();

  // More is for loops that bound their own memory, and that ask no catalog.
  static constexpr std::size_t kUsualWidth = 32;

  // Calls body(0) to body(count - 1), at most `width` at once, under the caller's stop token.
  // After an exception no further call starts; it is rethrown once the running ones have returned.
  void for_each(std::size_t count, const std::function<void(std::size_t)>& body,
                std::size_t width = kUsualWidth);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace serac
