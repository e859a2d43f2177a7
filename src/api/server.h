#pragma once

#include <memory>
#include <string>

#include "service/service.h"

namespace serac {

struct ServerSettings {
  std::string listen;  // "host:port"; port 0 takes any free one.
  std::string certificate_file;
  std::string key_file;
};

// Serves the API and the console. Its end lets open requests finish.
class Server {
 public:
  // Takes the port. Whoever connects waits until start().
  Server(Service& service, const ServerSettings& settings);
  ~Server();

  void start();
  const std::string& url() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace serac
