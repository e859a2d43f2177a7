#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "base/properties.h"

namespace serac {

// One client's conversation with one Kerberos service, for one thread. It logs in with
// kerberos.keytab and kerberos.principal, or else uses the ticket cache. Failures are kDenied.
class KerberosSession {
 public:
  enum class Mechanism : std::uint8_t { kKerberos, kSpnego };

  // `service` is "name/host" or "name/host@REALM".
  KerberosSession(const Properties& properties, std::string service, Mechanism mechanism);
  ~KerberosSession();

  // Takes the server's last token, empty at first, and returns the next one to send.
  std::string step(std::string_view token);
  bool is_established() const;

  std::string wrap(std::string_view bytes, bool encrypt);
  std::string unwrap(std::string_view bytes);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace serac
