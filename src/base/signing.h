#pragma once

#include <string>
#include <string_view>

namespace serac {

// Both return raw bytes.
std::string hmac_sha256(std::string_view key, std::string_view message);
// Throws kUsage if `private_key` is no PEM key.
std::string sign_rsa_sha256(std::string_view private_key, std::string_view message);

}  // namespace serac
