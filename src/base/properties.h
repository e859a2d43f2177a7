#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace serac {

using Properties = std::map<std::string, std::string, std::less<>>;

// The value of the first of `keys` that is set and not empty.
std::optional<std::string> find_property(const Properties& properties,
                                         std::initializer_list<std::string_view> keys);
// Both throw kUsage, naming the key, for a value of another type.
bool boolean_property(const Properties& properties, std::string_view key, bool fallback);
std::int64_t count_property(const Properties& properties, std::string_view key, std::int64_t fallback);

Properties overlay(Properties base, const Properties& overrides);

}  // namespace serac
