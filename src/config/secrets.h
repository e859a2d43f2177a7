#pragma once

#include <string_view>

#include "base/json.h"

namespace serac {

constexpr std::string_view kHidden = "********";

// With each secret property, and each password inside a URI, replaced by kHidden.
Json with_secrets_hidden(const Json& object);

// Puts back the secrets of `stored` that `object` has hidden. Throws kUsage if there is none to put.
Json with_secrets_restored(const Json& object, const Json& stored);

}  // namespace serac
