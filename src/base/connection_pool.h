#pragma once

#include <functional>
#include <memory>
#include <string>

namespace serac {

// Borrows from the process's one pool of connections, which all jobs and protocols share. The pool
// closes a connection that stays idle, and the longest idle one when too many are open.
class ConnectionLease {
 public:
  // Connections with equal keys must be of one type, and interchangeable.
  explicit ConnectionLease(std::string key);
  // Closes the connection, unless keep() was called.
  ~ConnectionLease();
  ConnectionLease(const ConnectionLease&) = delete;
  ConnectionLease& operator=(const ConnectionLease&) = delete;

  // An idle connection, or else what `connect` returns.
  template <typename Connection, typename Connect>
  Connection& get(const Connect& connect) {
    if (!connection_) connection_ = connect();
    return *static_cast<Connection*>(connection_.get());
  }

  // Leaves the connection to the next borrower.
  void keep() { is_kept_ = true; }
  // Runs `work`, and then keeps the connection, or discards it after a transient error.
  void use(const std::function<void()>& work);
  // Also closes the idle ones with this key, which have most likely broken in the same way.
  void discard();

 private:
  const std::string key_;
  std::shared_ptr<void> connection_;
  bool is_kept_ = false;
};

// For the end of the process: SQLite removes its side files only when it is closed.
void close_idle_connections();

}  // namespace serac
