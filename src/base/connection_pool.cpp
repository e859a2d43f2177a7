#include "base/connection_pool.h"

#include <algorithm>
#include <functional>
#include <list>
#include <mutex>

#include "base/error.h"
#include "base/runtime.h"

namespace serac {
namespace {

// An HTTP connection takes three descriptors, and all of them must fit the usual limit of 1024.
constexpr std::size_t kMaxOpenConnections = 224;
constexpr double kMaxIdleConnectionSeconds = 20;

// Closing may take long, so each method has its connections close after it has released the lock.
class ConnectionPool {
 public:
  struct Idle {
    std::string key;
    std::shared_ptr<void> connection;
    double since_seconds;
  };

  static ConnectionPool& instance() {
    static auto* const pool = new ConnectionPool();  // Never destroyed, since its timer outlives main.
    return *pool;
  }

  std::shared_ptr<void> borrow(const std::string& key) {
    std::list<Idle> taken;
    const std::scoped_lock lock(mutex_);
    ++borrowed_;
    if (const auto found = std::ranges::find(idle_, key, &Idle::key); found != idle_.end()) {
      taken.splice(taken.end(), idle_, found);
      return std::move(taken.front().connection);
    }
    if (!idle_.empty() && borrowed_ + idle_.size() > kMaxOpenConnections)
      taken.splice(taken.end(), idle_, std::prev(idle_.end()));
    return nullptr;
  }

  void give_back(const std::string& key, std::shared_ptr<void> connection) {
    const std::scoped_lock lock(mutex_);
    --borrowed_;
    if (!connection) return;
    idle_.push_front({key, std::move(connection), runtime_.clock.steady_seconds()});
    set_timer();
  }

  void close_if(const std::function<bool(const Idle&)>& is_unwanted) {
    std::list<Idle> closing;
    const std::scoped_lock lock(mutex_);
    for (auto next = idle_.begin(); next != idle_.end();) {
      if (const auto idle = next++; is_unwanted(*idle)) closing.splice(closing.end(), idle_, idle);
    }
  }

 private:
  void set_timer() {
    if (has_timer_ || idle_.empty()) return;
    runtime_.executor.call_after(kMaxIdleConnectionSeconds / 2,
                                 [this] { runtime_.executor.spawn([this] { close_old(); }); });
    has_timer_ = true;
  }

  void close_old() {
    const double now = runtime_.clock.steady_seconds();
    close_if([&](const Idle& idle) { return now - idle.since_seconds > kMaxIdleConnectionSeconds; });
    const std::scoped_lock lock(mutex_);
    has_timer_ = false;
    set_timer();
  }

  const Runtime& runtime_ = system_runtime();
  std::mutex mutex_;      // Guards the rest.
  std::list<Idle> idle_;  // Newest first.
  std::size_t borrowed_ = 0;
  bool has_timer_ = false;
};

}  // namespace

ConnectionLease::ConnectionLease(std::string key)
    : key_(std::move(key)), connection_(ConnectionPool::instance().borrow(key_)) {}

ConnectionLease::~ConnectionLease() {
  ConnectionPool::instance().give_back(key_, is_kept_ ? std::move(connection_) : nullptr);
}

void ConnectionLease::use(const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    if (error.fault() == Fault::kTransient) discard();
    throw;
  }
  keep();
}

void ConnectionLease::discard() {
  connection_.reset();
  ConnectionPool::instance().close_if([&](const ConnectionPool::Idle& idle) { return idle.key == key_; });
}

void close_idle_connections() {
  ConnectionPool::instance().close_if([](const ConnectionPool::Idle&) { return true; });
}

}  // namespace serac
