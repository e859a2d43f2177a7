#include "endpoint/sign_in.h"

#include "base/hash.h"
#include "base/oauth.h"
#include "base/signing.h"
#include "endpoint/exchange.h"

namespace serac {
namespace {

constexpr std::int64_t kLifetimeMs = kHourMs;

// Comparing digests takes the same time wherever the texts differ.
bool is_same_secret(std::string_view given, std::string_view secret) {
  return !secret.empty() && sha256(given) == sha256(secret);
}

std::string signed_token(const FailoverGroup& group, const std::string& client, std::int64_t expires_ms) {
  const std::string claim = format("{}-{}", expires_ms, to_hex(client));
  return format("{}-{}", claim,
                to_hex(hmac_sha256(group.endpoint.clients.at(client), format("{}\n{}", group.name, claim))));
}

std::optional<std::string> client_of(const FailoverGroup& group, const std::string& token) {
  const std::int64_t expires_ms = parse_integer(split(token, '-').front()).value_or(0);
  if (expires_ms < now_ms()) return std::nullopt;
  for (const auto& [client, secret] : group.endpoint.clients) {
    if (is_same_secret(token, signed_token(group, client, expires_ms))) return client;
  }
  return std::nullopt;
}

Right right_of_token(Access& access, const FailoverGroup& group, const std::string& token) {
  if (token.empty()) return Right::kNone;
  if (is_same_secret(token, group.endpoint.token) || client_of(group, token)) return Right::kWrite;
  const Identity caller = access.identify(token);
  if (!caller && caller.error().is_known)
    throw ProtocolError(403, "ForbiddenException", caller.error().reason);
  if (!caller) return Right::kNone;
  return caller->role == Role::kViewer ? Right::kRead : Right::kWrite;
}

EndpointReply refusal(int status, const char* error, const char* description) {
  return {status, Json::object({{"error", error}, {"error_description", description}})};
}

}  // namespace

Right right_of(Access& access, const FailoverGroup& group, const EndpointRequest& request) {
  return right_of_token(access, group, credentials_in(request.authorization, "bearer"));
}

EndpointReply issue_token(Access& access, const FailoverGroup& group, const EndpointRequest& request) {
  const auto field = [&](std::string_view name) { return find_property(request.query, {name}).value_or(""); };
  std::string client = field("client_id");
  std::string secret = field("client_secret");
  std::string basic;
  best_effort("read basic credentials",
              [&] { basic = from_base64(credentials_in(request.authorization, "basic")); });
  if (secret.empty() && basic.contains(':')) {
    client = basic.substr(0, basic.find(':'));
    secret = basic.substr(client.size() + 1);
  }
  const bool is_exchange = field("grant_type") == kTokenExchange;
  if (!is_exchange && field("grant_type") != "client_credentials")
    return refusal(400, "unsupported_grant_type", "use client_credentials");
  if (is_exchange && secret.empty()) secret = field("subject_token");

  std::optional<std::string> known = is_exchange ? client_of(group, secret) : std::nullopt;
  if (is_same_secret(secret, find_property(group.endpoint.clients, {client}).value_or(""))) known = client;
  // A token that is valid by itself serves as the secret of any client.
  if (!known && right_of_token(access, group, secret) == Right::kNone)
    return refusal(401, "invalid_client", "the client or its secret is unknown");
  return {200, Json::object(
                   {{"access_token", known ? signed_token(group, *known, now_ms() + kLifetimeMs) : secret},
                    {"token_type", "bearer"},
                    {"expires_in", kLifetimeMs / 1000},
                    {"issued_token_type", "urn:ietf:params:oauth:token-type:access_token"}})};
}

}  // namespace serac
