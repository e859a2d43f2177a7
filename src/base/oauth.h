#pragma once

#include <functional>
#include <mutex>
#include <string>

#include "base/http.h"

namespace serac {

// An OAuth2 access token that is fetched on first use and renewed in time. Thread-safe.
class AccessToken {
 public:
  // `fetch` asks for a token, and returns the server's reply as it is.
  AccessToken(std::string issuer, std::function<HttpResponse()> fetch)
      : issuer_(std::move(issuer)), fetch_(std::move(fetch)) {}

  std::string get();
  // The next get() fetches anew, unless `token` has been replaced already.
  void reject(const std::string& token);

 private:
  void renew();

  const std::string issuer_;
  const std::function<HttpResponse()> fetch_;
  std::mutex mutex_;
  std::string token_;
  double renew_at_seconds_ = 0;
};

HttpResponse post_form(const HttpClient& http, const std::string& url, const HttpFields& form);

}  // namespace serac
