#pragma once

#include <memory>

#include "base/kerberos.h"
#include "base/socket.h"
#include "catalog/hive/thrift.h"

namespace serac {

// What a metastore call returned, or the declared exception that it threw instead.
struct MetastoreReply {
  Thrift value;
  int exception = 0;  // Its place in the call's `throws` list, from 1.
  std::string message;
};

// One logged-in connection to one metastore, for one thread at a time.
class MetastoreConnection {
 public:
  // `address` is "host:port".
  MetastoreConnection(const std::string& address, const Properties& properties);

  // After it has thrown, the connection must be dropped.
  MetastoreReply call(std::string_view method, const Thrift& arguments);

 private:
  void log_in_with_password(const Properties& properties);
  void log_in_with_kerberos(const Properties& properties);
  void send_sasl(std::uint8_t status, std::string_view payload);
  std::string receive_sasl();
  void send(std::string message);
  std::string receive(std::size_t count);

  std::string address_;
  Socket socket_;
  bool framed_ = false;
  std::unique_ptr<KerberosSession> protection_;  // Set if each frame is signed or encrypted.
  bool encrypts_ = false;
  std::string frame_;
  std::size_t taken_ = 0;
  std::uint32_t calls_ = 0;
};

}  // namespace serac
