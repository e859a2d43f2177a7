#include "storage/gcs/google_identity.h"

#include <algorithm>

#include "base/clock.h"
#include "base/json.h"
#include "base/signing.h"
#include "base/text.h"
#include "storage/local/local_store.h"
#include "storage/local/machine.h"

namespace serac {
namespace {

constexpr std::int64_t kAssertionSeconds = 3600;

HttpFields login_form(const Json& key, const std::string& token_uri, const std::string& scopes) {
  if (key["type"].text() == "authorized_user") {
    return {{"grant_type", "refresh_token"},
            {"client_id", key["client_id"].text()},
            {"client_secret", key["client_secret"].text()},
            {"refresh_token", key["refresh_token"].text()}};
  }
  const std::int64_t now = now_ms() / 1000;
  const Json claims = Json::object({{"iss", key["client_email"]},
                                    {"scope", scopes},
                                    {"aud", token_uri},
                                    {"iat", now},
                                    {"exp", now + kAssertionSeconds}});
  const std::string signed_part =
      to_base64url(R"({"alg":"RS256","typ":"JWT"})") + '.' + to_base64url(claims.dump());
  return {{"grant_type", "urn:ietf:params:oauth:grant-type:jwt-bearer"},
          {"assertion",
           signed_part + '.' + to_base64url(sign_rsa_sha256(key["private_key"].text(), signed_part))}};
}

std::string read_file(const std::string& path) { return LocalStore().read(path, std::nullopt).bytes; }

// Workload identity federation. The file is read each time, since its token is rotated.
Grant exchange_token(const Json& key, const std::string& scopes, const HttpClient& http) {
  const Json& source = key["credential_source"];
  if (!source.has("file")) fail(Fault::kUsage, "an external_account must take its token from a file");
  std::string subject(trim(read_file(source.string("file"))));
  if (source["format"]["type"].text() == "json")
    subject = Json::parse(subject).string(source["format"].string("subject_token_field_name"));
  const std::string account = key["service_account_impersonation_url"].text();
  Grant grant =
      request_grant(http, key.string("token_url"),
                    {{"grant_type", kTokenExchange},
                     {"audience", key.string("audience")},
                     {"scope", account.empty() ? scopes : "https://www.googleapis.com/auth/cloud-platform"},
                     {"requested_token_type", "urn:ietf:params:oauth:token-type:access_token"},
                     {"subject_token_type", key.string("subject_token_type")},
                     {"subject_token", subject}});
  if (account.empty()) return grant;
  const std::string body = Json::object({{"scope", split(scopes, ' ')}}).dump();
  HttpResponse response =
      http.send({"POST",
                 account,
                 {{"Authorization", "Bearer " + grant.token}, {"Content-Type", "application/json"}},
                 body});
  if (response.ok())
    response.body =
        Json::object({{"access_token", Json::parse_or_null(response.body)["accessToken"]}}).dump();
  return grant_in(response, account);
}

Grant grant_for_key(const std::string& text, const std::string& scopes, const HttpClient& http) {
  const Json key = Json::parse_or_null(text);
  const std::string type = key["type"].text();
  if (type == "external_account") return exchange_token(key, scopes, http);
  if (type != "service_account" && type != "authorized_user")
    fail(Fault::kUsage,
         "Google's credentials must be JSON of type service_account, authorized_user or external_account");
  const std::string uri =
      key.has("token_uri") ? key["token_uri"].text() : "https://oauth2.googleapis.com/token";
  return request_grant(http, uri, login_form(key, uri, scopes));
}

std::optional<std::string> default_credentials_file() {
  if (auto named = environment_variable("GOOGLE_APPLICATION_CREDENTIALS")) return named;
  const std::string of_gcloud = environment_variable("CLOUDSDK_CONFIG")
                                    .value_or(environment_variable("HOME").value_or("") + "/.config/gcloud") +
                                "/application_default_credentials.json";
  return LocalStore().stat(of_gcloud) ? std::optional(of_gcloud) : std::nullopt;
}

Grant find_grant(const GoogleIdentity& identity, const HttpClient& http) {
  // Whoever may set a property may not therefore have a file of this machine sent somewhere.
  if (Json::parse_or_null(identity.json)["type"].text() == "external_account")
    fail(Fault::kUsage, "an external_account must be given as a file");
  if (!identity.json.empty()) return grant_for_key(identity.json, identity.scopes, http);
  const auto file = identity.file.empty() ? default_credentials_file() : identity.file;
  if (file && identity.use_machine_account != true)
    return grant_for_key(read_file(*file), identity.scopes, http);
  const std::optional<std::string> host = environment_variable("GCE_METADATA_HOST");
  // Elsewhere, nothing answers at the metadata address.
  if (!identity.use_machine_account.value_or(host || machine_fact("product_name").starts_with("Google")))
    fail(Fault::kDenied,
         "there are no credentials for Google: set gcs.credentials-path or GOOGLE_APPLICATION_CREDENTIALS, "
         "or run gcloud auth application-default login");
  const std::string url = format("http://{}/computeMetadata/v1/instance/service-accounts/default/token",
                                 host.value_or("metadata.google.internal"));
  return grant_in(HttpClient({}).send({.url = url, .headers = {{"Metadata-Flavor", "Google"}}}), url);
}

}  // namespace

std::unique_ptr<AccessToken> google_token(const GoogleIdentity& identity, const Properties& properties) {
  return std::make_unique<AccessToken>(
      [identity, http = HttpClient(properties)] { return find_grant(identity, http); });
}

}  // namespace serac
