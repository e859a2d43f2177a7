#include "catalog/rest/rest_client.h"

#include "base/deadline.h"
#include "base/retry.h"

namespace serac {
namespace {

constexpr std::string_view kHeaderPrefix = "header.";
constexpr std::string_view kDelegation = "X-Iceberg-Access-Delegation";
constexpr RetryPolicy kRetry{.retries = 5};

std::unique_ptr<AccessToken> token_for(const Properties& properties, const std::string& uri,
                                       const HttpClient& http) {
  const auto credential = find_property(properties, {"credential"});
  if (!credential) return nullptr;
  const std::size_t colon = credential->find(':');
  HttpFields form{{"grant_type", "client_credentials"},
                  {"scope", find_property(properties, {"scope"}).value_or("catalog")},
                  {"client_secret", credential->substr(colon + 1)}};
  if (colon != std::string::npos) form.emplace_back("client_id", credential->substr(0, colon));
  for (const char* key : {"audience", "resource"}) {
    if (const auto value = find_property(properties, {key})) form.emplace_back(key, *value);
  }
  const std::string url = find_property(properties, {"oauth2-server-uri"}).value_or(uri + "/v1/oauth/tokens");
  return std::make_unique<AccessToken>(url, [=] { return post_form(http, url, form); });
}

std::unique_ptr<AwsCredentials> aws_credentials_for(const Properties& properties) {
  if (!boolean_property(properties, "rest.sigv4-enabled", false) &&
      to_lower(find_property(properties, {"rest.auth.type"}).value_or("")) != "sigv4") {
    return nullptr;
  }
  const bool own = find_property(properties, {"rest.access-key-id", "client.access-key-id"}).has_value();
  return find_aws_credentials(properties,
                              !own && find_property(properties, {"s3.access-key-id"}) ? "s3" : "rest");
}

}  // namespace

std::string RestReply::complaint() const {
  return cat("HTTP {} {}: {}", status, body["error"]["type"].text(),
             body["error"].is_object() ? body["error"]["message"].text() : body["message"].text());
}

RestClient::RestClient(Properties properties)
    : given_(std::move(properties)),
      uri_(as_endpoint(find_property(given_, {"uri"}).value_or(""))),
      http_(given_),
      token_(token_for(given_, uri_, http_)),
      aws_(aws_credentials_for(given_)) {
  if (uri_.empty())
    fail(Fault::kUsage, "a rest catalog needs the property uri, such as https://catalog.example.com");
}

std::string RestClient::identity() const {
  return cat("rest:{}#{}#{}", uri_, find_property(given_, {"warehouse"}).value_or(""),
             find_property(given_, {"prefix"}).value_or(""));
}

const RestClient::Configuration& RestClient::configuration() const {
  const auto lock = lock_unless_stopped(mutex_);
  if (configuration_) return *configuration_;
  const auto warehouse = find_property(given_, {"warehouse"});
  const Json reply =
      get_url(cat("{}/v1/config{}", uri_, warehouse ? "?warehouse=" + percent_encode(*warehouse) : ""));
  if (!reply.is_object()) {
    fail(Fault::kFailed, "there is no Iceberg REST catalog at {}{}", uri_,
         warehouse ? " with the warehouse " + *warehouse : "");
  }
  Configuration found{
      overlay(overlay(reply["defaults"].properties(), given_), reply["overrides"].properties())};
  found.root = cat("{}/v1/{}", as_endpoint(found.properties["uri"]), found.properties["prefix"]);
  if (!found.root.ends_with('/')) found.root += '/';
  found.endpoints.insert_range(reply["endpoints"].strings());
  return configuration_.emplace(std::move(found));
}

std::optional<bool> RestClient::offers(const std::string& endpoint) const {
  const std::set<std::string>& endpoints = configuration().endpoints;
  if (endpoints.empty()) return std::nullopt;
  const Strings words = split(endpoint, ' ');
  return endpoints.contains(cat("{} /v1/{{prefix}}/{}", words.front(), words.back()));
}

std::string RestClient::encode(const Namespace& space) const {
  Strings levels;
  for (const std::string& level : space) levels.push_back(percent_encode(level));
  return join(levels, find_property(properties(), {"namespace-separator"}).value_or("%1F"));
}

HttpRequest RestClient::request_for(const std::string& method, const std::string& url,
                                    const std::string& token) const {
  HttpRequest request{method, url, {{"Accept", "application/json"}, {"Content-Type", "application/json"}}};
  bool delegation_given = false;
  for (const auto& [key, value] : given_) {
    if (!key.starts_with(kHeaderPrefix)) continue;
    request.headers.emplace_back(key.substr(kHeaderPrefix.size()), value);
    delegation_given |= to_lower(request.headers.back().first) == to_lower(kDelegation);
  }
  if (!delegation_given) request.headers.emplace_back(kDelegation, "vended-credentials");
  if (!token.empty())
    request.headers.emplace_back(aws_ ? "Original-Authorization" : "Authorization", "Bearer " + token);
  if (aws_) {
    const auto region = find_property(given_, {"rest.signing-region"}).or_else([&] {
      return find_aws_region(given_, "rest");
    });
    request.sigv4 = AwsSigning{aws_->keys(), region.value_or("us-east-1"),
                               find_property(given_, {"rest.signing-name"}).value_or("execute-api")};
  }
  return request;
}

RestReply RestClient::send(const std::string& method, const std::string& url, const std::string& body) const {
  for (int tries = 1;; ++tries) {
    const std::string token = token_ ? token_->get() : find_property(given_, {"token"}).value_or("");
    HttpRequest request = request_for(method, url, token);
    request.body = body;
    const HttpResponse response = http_.send(request);
    RestReply reply{response.status, Json::parse_or_null(response.body)};
    // After these the server has not acted, so even a commit may be sent again.
    const bool token_expired = token_ && (reply.status == 401 || reply.status == 419);
    if (token_expired && tries < 3) {
      token_->reject(token);
    } else if (reply.status == 429 && tries <= kRetry.retries) {
      kRetry.wait_before_retry(tries);
    } else if (response.fault() == Fault::kDenied || response.fault() == Fault::kTransient) {
      fail(response.fault(), "the catalog at {} answers {}", uri_, reply.complaint());
    } else {
      return reply;
    }
  }
}

Json RestClient::get_url(const std::string& url) const {
  RestReply reply = kRetry.run([&] { return send("GET", url, ""); });
  if (reply.status == 404) return {};
  if (!reply.ok() || !reply.body.is_object())
    fail(Fault::kFailed, "the catalog at {} answers {}", uri_, reply.complaint());
  return std::move(reply.body);
}

Json RestClient::get(const std::string& path) const { return get_url(configuration().root + path); }

std::vector<Json> RestClient::get_all(const std::string& path, std::string_view list) const {
  std::vector<Json> items;
  std::string token;
  do {
    const Json page =
        get(cat("{}{}pageToken={}", path, path.contains('?') ? '&' : '?', percent_encode(token)));
    std::string next = page["next-page-token"].text();
    if (!token.empty() && (page.is_null() || next == token))
      fail(Fault::kTransient, "the catalog at {} cuts a list short, and gives no next page", uri_);
    items.append_range(page[list].items());
    token = std::move(next);
  } while (!token.empty());
  return items;
}

RestReply RestClient::post(const std::string& path, const Json& body) {
  return send("POST", configuration().root + path, body.dump());
}

}  // namespace serac
