#include "table/claim.h"

#include <map>
#include <mutex>

#include "base/stop.h"

namespace serac {

Claim try_claim(const std::string& name) {
  static std::mutex mutex;
  static std::map<std::string, std::weak_ptr<void>> claims;
  const std::scoped_lock lock(mutex);
  std::erase_if(claims, [](const auto& claim) { return claim.second.expired(); });
  Claim claim = std::make_shared<bool>();
  return claims.emplace(name, claim).second ? claim : nullptr;
}

Claim wait_for_claim(const std::string& name) {
  constexpr double kPauseSeconds = 0.005;
  for (;; sleep_seconds(kPauseSeconds)) {
    if (Claim claim = try_claim(name)) return claim;
  }
}

}  // namespace serac
