#include "service/jwt.h"

#include <jwt-cpp/traits/nlohmann-json/defaults.h>

#include <algorithm>

#include "base/error.h"

namespace serac {
namespace {

auto decoded(const std::string& token) {
  try {
    return jwt::decode(token);
  } catch (const std::exception&) {
    fail(Fault::kDenied, "the token is no JWT");
  }
}

template <typename Algorithm>
bool verifies(const std::string& token, const std::string& public_key) {
  const auto parts = decoded(token);
  std::error_code failure;
  Algorithm(public_key, "", "", "")
      .verify(parts.get_header_base64() + "." + parts.get_payload_base64(), parts.get_signature(), failure);
  return !failure;
}

struct SigningMethod {
  std::string_view name;
  std::string_view key_type;
  bool (*verify)(const std::string& token, const std::string& public_key);
};

constexpr auto kSigningMethods = std::to_array<SigningMethod>({
    {"RS256", "RSA", verifies<jwt::algorithm::rs256>},
    {"RS384", "RSA", verifies<jwt::algorithm::rs384>},
    {"RS512", "RSA", verifies<jwt::algorithm::rs512>},
    {"PS256", "RSA", verifies<jwt::algorithm::ps256>},
    {"PS384", "RSA", verifies<jwt::algorithm::ps384>},
    {"PS512", "RSA", verifies<jwt::algorithm::ps512>},
    {"ES256", "EC", verifies<jwt::algorithm::es256>},
    {"ES384", "EC", verifies<jwt::algorithm::es384>},
    {"ES512", "EC", verifies<jwt::algorithm::es512>},
});

std::string public_key_of(const Json& key) {
  if (key.string("kty") == "RSA")
    return jwt::helper::create_public_key_from_rsa_components(key.string("n"), key.string("e"));
  return jwt::helper::create_public_key_from_ec_components(key.string("crv"), key.string("x"),
                                                           key.string("y"));
}

}  // namespace

bool looks_like_jwt(const std::string& token) { return std::ranges::count(token, '.') == 2; }

Json unverified_header(const std::string& token) { return Json::parse_or_null(decoded(token).get_header()); }

Json unverified_claims(const std::string& token) { return Json::parse_or_null(decoded(token).get_payload()); }

bool is_signed_by(const std::string& token, const Json& key) {
  const std::string name = unverified_header(token)["alg"].text();
  const auto* const method = std::ranges::find(kSigningMethods, name, &SigningMethod::name);
  if (method == kSigningMethods.end())
    fail(Fault::kDenied, "the token is not signed with RSA or an elliptic curve");
  if (key["kty"].text() != method->key_type || (key.has("alg") && key["alg"].text() != name)) return false;
  bool is_signed = false;
  best_effort("use a key of the OpenID provider",
              [&] { is_signed = method->verify(token, public_key_of(key)); });
  return is_signed;
}

}  // namespace serac
