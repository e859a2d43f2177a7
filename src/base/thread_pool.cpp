#include "base/thread_pool.h"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <ranges>
#include <thread>
#include <vector>

#include "base/stop.h"

namespace serac {
namespace {

struct Loop {
  const std::function<void(std::size_t)>& body;
  std::size_t count;
  std::size_t width;
  std::stop_token stop;
  std::size_t next = 0;
  std::size_t workers = 1;
  std::exception_ptr error;
  std::condition_variable finished;

  bool has_work() const { return next < count && !error; }
};

}  // namespace

class ThreadPool::State {
 public:
  explicit State(std::size_t threads) : most_helpers_(std::max<std::size_t>(threads, 1) - 1) {}

  ~State() {
    const std::scoped_lock lock(mutex_);
    closing_ = true;
    work_arrived_.notify_all();
  }

  void run(Loop& loop) {
    std::unique_lock lock(mutex_);
    loops_.push_back(&loop);
    recruit(std::min(loop.count, loop.width) - 1);
    work_on(loop, lock);
    std::erase(loops_, &loop);
    loop.finished.wait(lock, [&] { return loop.workers == 0; });
    if (loop.error) std::rethrow_exception(loop.error);
  }

 private:
  void recruit(std::size_t wanted) {
    for (std::size_t i = 0; i < std::min(wanted, idle_); ++i) work_arrived_.notify_one();
    for (std::size_t i = idle_; i < wanted && helpers_.size() < most_helpers_; ++i) {
      helpers_.emplace_back([this] { help(); });
    }
  }

  void help() {
    std::unique_lock lock(mutex_);
    while (!closing_) {
      auto newest_first = loops_ | std::views::reverse;
      const auto found = std::ranges::find_if(
          newest_first, [](const Loop* loop) { return loop->has_work() && loop->workers < loop->width; });
      if (found != newest_first.end()) {
        ++(*found)->workers;
        work_on(**found, lock);
      } else {
        ++idle_;
        work_arrived_.wait(lock);
        --idle_;
      }
    }
  }

  static void work_on(Loop& loop, std::unique_lock<std::mutex>& lock) {
    const StopScope scope(loop.stop);
    while (loop.has_work()) {
      const std::size_t index = loop.next++;
      lock.unlock();
      std::exception_ptr error;
      try {
        throw_if_stopped();
        loop.body(index);
      } catch (...) {
        error = std::current_exception();
      }
      lock.lock();
      if (!loop.error) loop.error = error;
    }
    if (--loop.workers == 0) loop.finished.notify_one();
  }

  const std::size_t most_helpers_;
  std::mutex mutex_;
  std::condition_variable work_arrived_;
  std::vector<Loop*> loops_;
  std::size_t idle_ = 0;
  bool closing_ = false;
  std::vector<std::jthread> helpers_;  // Last, so that they are joined first.
};

ThreadPool::ThreadPool(std::size_t threads) : state_(std::make_unique<State>(threads)) {}

ThreadPool::~ThreadPool() = default;

void ThreadPool::for_each(std::size_t count, const std::function<void(std::size_t)>& body,
                          std::size_t width) {
  if (count == 0) return;
  Loop loop{body, count, std::max<std::size_t>(width, 1), current_stop_token()};
  state_->run(loop);
}

}  // namespace serac
