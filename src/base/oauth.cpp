#include "base/oauth.h"

#include "base/clock.h"
#include "base/json.h"
#include "base/retry.h"
#include "base/text.h"

namespace serac {

std::string AccessToken::get() {
  const std::scoped_lock lock(mutex_);
  if (token_.empty() || steady_seconds() >= renew_at_seconds_)
    RetryPolicy{.retries = 4}.run([this] { renew(); });
  return token_;
}

void AccessToken::reject(const std::string& token) {
  const std::scoped_lock lock(mutex_);
  if (token == token_) token_.clear();
}

void AccessToken::renew() {
  const double asked_at = steady_seconds();
  const HttpResponse response = fetch_();
  const Json reply = Json::parse_or_null(response.body);
  if (!response.ok() || !reply["access_token"].is_string()) {
    fail(response.fault() == Fault::kTransient ? Fault::kTransient : Fault::kDenied,
         "{} gave no token for these credentials: HTTP {} {}", issuer_, response.status,
         reply["error"].is_object() ? reply["error"]["message"].text() : reply["error"].text());
  }
  token_ = reply.string("access_token");
  const std::int64_t lifetime = parse_integer(reply["expires_in"].text()).value_or(3600);
  renew_at_seconds_ = asked_at + (static_cast<double>(lifetime) / 2);
}

HttpResponse post_form(const HttpClient& http, const std::string& url, const HttpFields& form) {
  const std::string body = encode_query(form);
  return http.send({.method = "POST",
                    .url = url,
                    .headers = {{"Content-Type", "application/x-www-form-urlencoded"}},
                    .body = body});
}

}  // namespace serac
