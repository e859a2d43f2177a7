#include "base/properties.h"

#include "base/error.h"
#include "base/text.h"

namespace serac {

std::optional<std::string> find_property(const Properties& properties,
                                         std::initializer_list<std::string_view> keys) {
  for (const std::string_view key : keys) {
    const auto found = properties.find(key);
    if (found != properties.end() && !found->second.empty()) return found->second;
  }
  return std::nullopt;
}

bool boolean_property(const Properties& properties, std::string_view key, bool fallback) {
  const auto text = find_property(properties, {key});
  if (!text) return fallback;
  const std::string value = to_lower(*text);
  if (value != "true" && value != "false") {
    fail(Fault::kUsage, "property {} must be true or false, not '{}'", key, *text);
  }
  return value == "true";
}

std::int64_t count_property(const Properties& properties, std::string_view key, std::int64_t fallback) {
  const auto text = find_property(properties, {key});
  if (!text) return fallback;
  const auto value = parse_integer(*text);
  if (!value || *value < 0) fail(Fault::kUsage, "property {} must be a whole number, not '{}'", key, *text);
  return *value;
}

Properties overlay(Properties base, const Properties& overrides) {
  for (const auto& [key, value] : overrides) base[key] = value;
  return base;
}

}  // namespace serac
