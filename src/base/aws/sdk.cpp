#include "base/aws/sdk.h"

#include <aws/core/Aws.h>
#include <aws/core/auth/AWSCredentialsProviderChain.h>
#include <aws/core/auth/SSOCredentialsProvider.h>
#include <aws/core/config/ConfigAndCredentialsCacheManager.h>
#include <aws/core/http/HttpClientFactory.h>
#include <aws/core/http/URI.h>
#include <aws/core/http/curl/CurlHttpClient.h>
#include <aws/core/http/standard/StandardHttpRequest.h>

#include "base/text.h"

namespace serac {
namespace {

// The SDK's own clients, such as the one for single sign-on, do not read SSL_CERT_FILE.
class TrustingClients : public Aws::Http::HttpClientFactory {
 public:
  explicit TrustingClients(std::string ca_file) : ca_file_(std::move(ca_file)) {}

  std::shared_ptr<Aws::Http::HttpClient> CreateHttpClient(
      const Aws::Client::ClientConfiguration& given) const override {
    Aws::Client::ClientConfiguration settings = given;
    if (settings.caFile.empty()) settings.caFile = ca_file_;
    return std::make_shared<Aws::Http::CurlHttpClient>(settings);
  }

  std::shared_ptr<Aws::Http::HttpRequest> CreateHttpRequest(
      const Aws::String& uri, Aws::Http::HttpMethod method,
      const Aws::IOStreamFactory& streams) const override {
    return CreateHttpRequest(Aws::Http::URI(uri), method, streams);
  }

  std::shared_ptr<Aws::Http::HttpRequest> CreateHttpRequest(
      const Aws::Http::URI& uri, Aws::Http::HttpMethod method,
      const Aws::IOStreamFactory& streams) const override {
    auto request = std::make_shared<Aws::Http::Standard::StandardHttpRequest>(uri, method);
    request->SetResponseStreamFactory(streams);
    return request;
  }

  void InitStaticState() override { Aws::Http::CurlHttpClient::InitGlobalState(); }

 private:
  std::string ca_file_;
};

void start_sdk() {
  // Never shut down: credentials may be in use until the process ends.
  [[maybe_unused]] static const bool started = [] {
    Aws::SDKOptions options;
    const std::string ca_file = environment_variable("SSL_CERT_FILE").value_or("");
    if (!ca_file.empty()) {
      options.httpOptions.httpClientFactory_create_fn = [&] {
        return std::make_shared<TrustingClients>(ca_file);
      };
    }
    Aws::InitAPI(options);
    return true;
  }();
}

class ProfileChain : public Aws::Auth::AWSCredentialsProviderChain {
 public:
  explicit ProfileChain(const std::string& profile) {
    AddProvider(std::make_shared<Aws::Auth::ProfileConfigFileAWSCredentialsProvider>(profile.c_str()));
    AddProvider(std::make_shared<Aws::Auth::ProcessCredentialsProvider>(profile));
    AddProvider(std::make_shared<Aws::Auth::SSOCredentialsProvider>(profile));
  }
};

class SdkCredentials : public AwsCredentials {
 public:
  explicit SdkCredentials(std::string profile) : profile_(std::move(profile)) {
    if (profile_.empty()) {
      chain_ = std::make_unique<Aws::Auth::DefaultAWSCredentialsProviderChain>();
    } else {
      chain_ = std::make_unique<ProfileChain>(profile_);
    }
  }

  AwsKeys keys() override {
    const Aws::Auth::AWSCredentials found = chain_->GetAWSCredentials();
    if (found.IsEmpty() && !profile_.empty()) {
      fail(Fault::kDenied, "AWS profile '{}' gives no credentials", profile_);
    }
    if (found.IsEmpty()) {
      fail(Fault::kDenied,
           "no AWS credentials: set the properties s3.access-key-id and s3.secret-access-key, or the "
           "variables AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE");
    }
    return {found.GetAWSAccessKeyId(), found.GetAWSSecretKey(), found.GetSessionToken()};
  }

 private:
  std::string profile_;
  std::unique_ptr<Aws::Auth::AWSCredentialsProvider> chain_;
};

}  // namespace

std::unique_ptr<AwsCredentials> sdk_credentials(const std::string& profile) {
  start_sdk();
  return std::make_unique<SdkCredentials>(profile);
}

std::optional<std::string> profile_setting(const std::string& profile, const std::string& key) {
  start_sdk();
  const std::string name = profile.empty() ? Aws::Auth::GetConfigProfileName() : profile;
  std::string value = Aws::Config::GetCachedConfigValue(name, key);
  if (value.empty()) return std::nullopt;
  return value;
}

}  // namespace serac
