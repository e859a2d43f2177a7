#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace serac {

// AES-256-GCM under the SHA-256 of `key`, as base64.
std::string seal(std::string_view key, std::string_view text);
// Empty if the key is another, or the text was changed.
std::optional<std::string> unseal(std::string_view key, std::string_view sealed);

}  // namespace serac
