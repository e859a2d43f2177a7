#include "config/secrets.h"

#include <re2/re2.h>

#include "base/error.h"

namespace serac {
namespace {

std::string hidden(const std::string& key, std::string value) {
  static const RE2 secret_key(
      R"((?i)secret|password|(^|[.-])token($|\.[^-]*$)|sas-token|^credential$|credentials-key|account.key|)"
      R"(connection-string|sse\.key|(^|key\.)pem$|oauthbearer\.config|^header\..*(auth|key|cookie))");
  static const RE2 user_info(R"((://[^/:@]*:)[^/]*@)");
  static const RE2 parameter(R"((?i)([?&;][a-z]*(?:password|secret|token|sig)=)[^&;]*)");
  if (!value.empty() && RE2::PartialMatch(key, secret_key)) return std::string(kHidden);
  RE2::GlobalReplace(&value, user_info, cat("\\1{}@", kHidden));
  RE2::GlobalReplace(&value, parameter, cat("\\1{}", kHidden));
  return value;
}

Json hide(const std::string& key, const Json& value) {
  if (value.is_string()) return hidden(key, value.string());
  if (value.is_number() && hidden(key, value.text()) == kHidden) return kHidden;
  Json result = value;
  if (value.is_array()) {
    for (Json& item : result.items()) item = hide(key, item);
  } else if (value.is_object()) {
    for (const auto& [name, member] : value.members()) result.set(name, hide(name, member));
  }
  return result;
}

// An item with an id keeps its secret wherever it moves in the list.
Json counterpart(const Json& item, std::size_t place, const Json& stored) {
  if (!stored.is_array()) return {};
  for (std::size_t at = 0; const Json& other : stored.items()) {
    if (item.has("id") ? other["id"] == item["id"] : at++ == place) return other;
  }
  return {};
}

Json restore(const std::string& key, const Json& value, const Json& stored) {
  if (value.is_string() && key != "notes" && value.string().contains(kHidden)) {
    if (hide(key, stored) != value)
      fail(Fault::kUsage, "'{}' has a hidden secret, and no stored one fits; give it in full", key);
    return stored;
  }
  Json result = value;
  if (value.is_array()) {
    for (std::size_t place = 0; Json& item : result.items())
      item = restore(key, item, counterpart(item, place++, stored));
  } else if (value.is_object()) {
    for (const auto& [name, member] : value.members()) result.set(name, restore(name, member, stored[name]));
  }
  return result;
}

}  // namespace

Json with_secrets_hidden(const Json& object) { return hide("", object); }

Json with_secrets_restored(const Json& object, const Json& stored) { return restore("", object, stored); }

}  // namespace serac
