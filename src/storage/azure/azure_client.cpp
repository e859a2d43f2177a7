#include "storage/azure/azure_client.h"

#include <algorithm>

#include "base/clock.h"
#include "base/retry.h"
#include "base/signing.h"
#include "base/text.h"
#include "base/xml.h"
#include "storage/path.h"

namespace serac {
namespace {

constexpr const char* kApiVersion = "2021-08-06";

Properties parse_connection_string(const std::string& text) {
  Properties settings;
  for (const std::string& pair : split(text, ';')) {
    const std::size_t equals = pair.find('=');
    if (equals != std::string::npos) settings[pair.substr(0, equals)] = pair.substr(equals + 1);
  }
  return settings;
}

std::string text_to_sign(const AzureRequest& request, const Properties& headers,
                         const std::string& resource) {
  std::string text =
      request.method + "\n\n\n" + (request.body.empty() ? "" : std::to_string(request.body.size()));
  for (const char* name : {"content-md5", "content-type", "date", "if-modified-since", "if-match",
                           "if-none-match", "if-unmodified-since", "range"}) {
    text += '\n' + find_property(headers, {name}).value_or("");
  }
  for (const auto& [name, value] : headers) {
    if (name.starts_with("x-ms-")) text += cat("\n{}:{}", name, value);
  }
  text += '\n' + resource;
  for (const auto& [name, value] : Properties(request.query.begin(), request.query.end())) {
    text += cat("\n{}:{}", name, value);
  }
  return text;
}

}  // namespace

AzureClient::Account AzureClient::read_account(const std::string& host) const {
  Account account{.name = host.substr(0, host.find('.'))};
  const auto setting = [&](std::string_view key) {
    return find_property(properties_, {cat("{}.{}", key, host), cat("{}.{}", key, account.name), key})
        .value_or("");
  };
  // Iceberg Java takes a bare address for a connection string.
  const std::string connection = setting("adls.connection-string");
  const Properties given = connection.starts_with("http") ? Properties{{"BlobEndpoint", connection}}
                                                          : parse_connection_string(connection);
  std::string blob_host = host;
  if (const std::size_t dfs = host.find(".dfs."); dfs != std::string::npos)
    blob_host.replace(dfs, 5, ".blob.");

  account.endpoint =
      as_endpoint(find_property(given, {"BlobEndpoint"})
                      .value_or(setting("adls.endpoint").empty() ? blob_host : setting("adls.endpoint")));
  account.sas_token = find_property(given, {"SharedAccessSignature"}).value_or(setting("adls.sas-token"));
  if (account.sas_token.starts_with('?')) account.sas_token.erase(0, 1);
  account.key =
      from_base64(find_property(overlay(properties_, given),
                                {"AccountKey", "adls.auth.shared-key.account.key", "adls.account-key"})
                      .value_or(""));
  account.fixed_token = setting("adls.token");
  if (const std::string secret = setting("adls.client-secret"); !secret.empty()) {
    const std::string authority = setting("adls.authority-host");
    const std::string url = cat("{}/{}/oauth2/v2.0/token",
                                as_endpoint(authority.empty() ? "login.microsoftonline.com" : authority),
                                percent_encode(setting("adls.tenant-id")));
    const HttpFields form{{"grant_type", "client_credentials"},
                          {"client_id", setting("adls.client-id")},
                          {"client_secret", secret},
                          {"scope", "https://storage.azure.com/.default"}};
    account.token =
        std::make_unique<AccessToken>(url, [this, url, form] { return post_form(http_, url, form); });
  }
  if (account.key.empty() && account.sas_token.empty() && account.fixed_token.empty() && !account.token) {
    fail(Fault::kDenied,
         "there are no credentials for {}: set adls.auth.shared-key.account.key, adls.sas-token or "
         "adls.client-secret",
         host);
  }
  return account;
}

const AzureClient::Account& AzureClient::account_of(const std::string& path) const {
  const Strings authority = split(split_path(path).authority, '@');
  if (authority.size() != 2)
    fail(Fault::kRefused, "{} must start like abfss://container@account.dfs.core.windows.net", path);
  const std::scoped_lock lock(mutex_);
  const auto found = accounts_.find(authority[1]);
  return found != accounts_.end() ? found->second
                                  : accounts_.emplace(authority[1], read_account(authority[1])).first->second;
}

std::string AzureClient::url_of(const std::string& path) const {
  const PathParts parts = split_path(path);
  return cat("{}/{}{}", account_of(path).endpoint,
             percent_encode(parts.authority.substr(0, parts.authority.find('@'))),
             percent_encode(parts.path, "/"));
}

HttpRequest AzureClient::authorized(const AzureRequest& request) const {
  const Account& account = account_of(request.path);
  const std::string url = url_of(request.path);
  Properties headers = overlay(
      request.headers,
      {{"x-ms-version", kApiVersion}, {"x-ms-date", format_time(now_ms(), "%a, %d %b %Y %H:%M:%S GMT")}});
  if (request.method == "PUT") headers["content-type"] = "application/octet-stream";
  Strings query;
  if (!request.query.empty()) query.push_back(encode_query(request.query));

  if (!account.sas_token.empty()) {
    query.push_back(account.sas_token);
  } else if (!account.key.empty()) {
    const std::string text = text_to_sign(request, headers, cat("/{}{}", account.name, split_path(url).path));
    headers["authorization"] =
        cat("SharedKey {}:{}", account.name, to_base64(hmac_sha256(account.key, text)));
  } else {
    headers["authorization"] = "Bearer " + (account.token ? account.token->get() : account.fixed_token);
  }
  return {request.method,
          query.empty() ? url : cat("{}?{}", url, join(query, "&")),
          {headers.begin(), headers.end()},
          request.body};
}

HttpResponse AzureClient::send(const AzureRequest& request) const {
  return RetryPolicy().run([&] {
    HttpResponse response = http_.send(authorized(request));
    if (response.ok()) return response;
    const Xml error = Xml::parse(response.body);
    const std::string code =
        error["Code"].text.empty() ? response.header("x-ms-error-code") : error["Code"].text;
    if (code != "ContainerNotFound" && std::ranges::contains(request.expected_failures, response.status))
      return response;
    if (code == "BlobNotFound") fail(Fault::kNotFound, "{} does not exist", request.path);
    Fault fault = response.fault() == Fault::kNotFound ? Fault::kFailed : response.fault();
    if (code == "Md5Mismatch") fault = Fault::kTransient;
    fail(fault, "cannot {} {}: HTTP {} {} {}",
         request.method == "GET" || request.method == "HEAD" ? "read" : "write", request.path,
         response.status, code, split(error["Message"].text, '\n').front());
  });
}

}  // namespace serac
