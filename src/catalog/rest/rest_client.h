#pragma once

#include <memory>
#include <mutex>
#include <set>

#include "base/aws/credentials.h"
#include "base/json.h"
#include "base/oauth.h"
#include "catalog/table_id.h"

namespace serac {

struct RestReply {
  int status = 0;
  Json body;

  bool ok() const { return status >= 200 && status < 300; }
  // "HTTP 400 BadRequestException: ...".
  std::string complaint() const;
};

// Configures itself from the server on first use, logs in, and sends requests. Thread-safe. Paths
// start after /v1/{prefix}/.
class RestClient {
 public:
  // Throws kUsage without a `uri`.
  explicit RestClient(Properties properties);

  std::string identity() const;
  // The server's defaults, under the catalog's properties, under the server's overrides.
  const Properties& properties() const { return configuration().properties; }
  // Takes "POST namespaces/{namespace}/register". Empty if the server lists no endpoints.
  std::optional<bool> offers(const std::string& endpoint) const;
  std::string encode(const Namespace& space) const;

  // Retries. Null for a 404.
  Json get(const std::string& path) const;
  // The items under `list` on every page.
  std::vector<Json> get_all(const std::string& path, std::string_view list) const;
  // Returns a refusal as it is. Throws kTransient when the server may have acted.
  RestReply post(const std::string& path, const Json& body);
  RestReply remove(const std::string& path) { return send("DELETE", configuration().root + path, ""); }

 private:
  struct Configuration {
    Properties properties;
    std::string root;
    std::set<std::string> endpoints;
  };

  const Configuration& configuration() const;
  Json get_url(const std::string& url) const;
  RestReply send(const std::string& method, const std::string& url, const std::string& body) const;
  HttpRequest request_for(const std::string& method, const std::string& url, const std::string& token) const;

  const Properties given_;
  const std::string uri_;
  HttpClient http_;
  std::unique_ptr<AccessToken> token_;
  std::unique_ptr<AwsCredentials> aws_;
  mutable std::timed_mutex mutex_;
  mutable std::optional<Configuration> configuration_;
};

}  // namespace serac
