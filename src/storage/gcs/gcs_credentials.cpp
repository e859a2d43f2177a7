#include "storage/gcs/gcs_credentials.h"

#include <algorithm>

#include "base/clock.h"
#include "base/json.h"
#include "base/signing.h"
#include "base/text.h"
#include "storage/local/local_store.h"

namespace serac {
namespace {

constexpr std::int64_t kAssertionSeconds = 3600;

std::string to_base64url(std::string_view bytes) {
  std::string text = to_base64(bytes);
  std::ranges::replace(text, '+', '-');
  std::ranges::replace(text, '/', '_');
  std::erase(text, '=');
  return text;
}

HttpFields login_form(const Json& key, const std::string& token_uri) {
  if (key["type"].text() == "authorized_user") {
    return {{"grant_type", "refresh_token"},
            {"client_id", key["client_id"].text()},
            {"client_secret", key["client_secret"].text()},
            {"refresh_token", key["refresh_token"].text()}};
  }
  const std::int64_t now = now_ms() / 1000;
  const Json claims = Json::object({{"iss", key["client_email"]},
                                    {"scope", "https://www.googleapis.com/auth/devstorage.read_write"},
                                    {"aud", token_uri},
                                    {"iat", now},
                                    {"exp", now + kAssertionSeconds}});
  const std::string signed_part =
      to_base64url(R"({"alg":"RS256","typ":"JWT"})") + '.' + to_base64url(claims.dump());
  return {{"grant_type", "urn:ietf:params:oauth:grant-type:jwt-bearer"},
          {"assertion",
           signed_part + '.' + to_base64url(sign_rsa_sha256(key["private_key"].text(), signed_part))}};
}

std::unique_ptr<AccessToken> token_for_key(const std::string& text, const HttpClient& http) {
  const Json key = Json::parse_or_null(text);
  if (key["type"].text() != "service_account" && key["type"].text() != "authorized_user") {
    fail(Fault::kUsage, "the GCS credentials must be JSON of type service_account or authorized_user");
  }
  const std::string uri =
      key.has("token_uri") ? key["token_uri"].text() : "https://oauth2.googleapis.com/token";
  return std::make_unique<AccessToken>(uri, [=] { return post_form(http, uri, login_form(key, uri)); });
}

}  // namespace

std::unique_ptr<AccessToken> find_gcs_token(const Properties& properties) {
  if (boolean_property(properties, "gcs.no-auth", false)) return nullptr;
  if (const auto token = find_property(properties, {"gcs.oauth2.token"})) {
    const HttpResponse granted{.status = 200, .body = Json::object({{"access_token", *token}}).dump()};
    return std::make_unique<AccessToken>("gcs.oauth2.token", [granted] { return HttpResponse(granted); });
  }
  const HttpClient http(properties);
  if (const auto text = find_property(properties, {"gcs.credentials-key"})) return token_for_key(*text, http);
  if (boolean_property(properties, "gcs.use-machine-account", false)) {
    const std::string url =
        cat("http://{}/computeMetadata/v1/instance/service-accounts/default/token",
            environment_variable("GCE_METADATA_HOST").value_or("metadata.google.internal"));
    return std::make_unique<AccessToken>(
        url, [=] { return http.send({.url = url, .headers = {{"Metadata-Flavor", "Google"}}}); });
  }
  const auto file = find_property(properties, {"gcs.credentials-path"}).or_else([] {
    return environment_variable("GOOGLE_APPLICATION_CREDENTIALS");
  });
  if (!file) {
    fail(Fault::kDenied,
         "there are no credentials for GCS: set gcs.credentials-path, gcs.oauth2.token or "
         "gcs.use-machine-account");
  }
  return token_for_key(LocalStore().read(*file, std::nullopt).bytes, http);
}

}  // namespace serac
