#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "base/properties.h"

namespace serac {

// A TCP connection, with TLS if asked, for one thread at a time. It takes HttpClient's properties
// for the CA and the timeouts. A broken or stalled connection throws kTransient.
class Socket {
 public:
  // `address` is "host:port".
  Socket(std::string address, bool tls, const Properties& properties);
  ~Socket();

  void write(std::string_view bytes);
  // Waits for exactly `count` bytes.
  std::string read(std::size_t count);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace serac
