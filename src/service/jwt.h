#pragma once

#include <string>

#include "base/json.h"

namespace serac {

// Whether it has the three parts of one.
bool looks_like_jwt(const std::string& token);

// Before the signature is checked. Both throw kDenied if the token cannot be read.
Json unverified_header(const std::string& token);
Json unverified_claims(const std::string& token);

// Whether `key`, a JWK, has signed the token. Throws kDenied for an algorithm that has no public key.
bool is_signed_by(const std::string& token, const Json& key);

}  // namespace serac
