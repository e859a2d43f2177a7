#pragma once

#include <memory>
#include <string>

namespace serac {

// While it is held, no other thread of this process gets a claim of that name.
using Claim = std::shared_ptr<void>;

// Null if another holds it.
Claim try_claim(const std::string& name);
Claim wait_for_claim(const std::string& name);

}  // namespace serac
