#include "base/aws/credentials.h"

#include <mutex>

#include "base/aws/sdk.h"
#include "base/clock.h"
#include "base/retry.h"
#include "base/text.h"
#include "base/xml.h"

namespace serac {
namespace {

std::optional<std::string> setting(const Properties& properties, std::string_view service,
                                   std::string_view name) {
  return find_property(properties, {cat("{}.{}", service, name), cat("client.{}", name)});
}

class FixedKeys : public AwsCredentials {
 public:
  explicit FixedKeys(AwsKeys keys) : keys_(std::move(keys)) {}
  AwsKeys keys() override { return keys_; }

 private:
  AwsKeys keys_;
};

class AssumedRole : public AwsCredentials {
 public:
  AssumedRole(std::unique_ptr<AwsCredentials> caller, std::string role, const Properties& properties,
              std::string_view service)
      : caller_(std::move(caller)),
        role_(std::move(role)),
        http_(properties),
        region_(find_aws_region(properties, service).value_or("us-east-1")),
        endpoint_(find_property(properties, {"sts.endpoint"}).value_or(aws_endpoint("sts", region_))) {
    HttpFields form = {
        {"Action", "AssumeRole"},
        {"Version", "2011-06-15"},
        {"RoleArn", role_},
        {"RoleSessionName", find_property(properties, {"client.assume-role.session-name"}).value_or("serac")},
        {"DurationSeconds",
         std::to_string(count_property(properties, "client.assume-role.timeout-sec", 3600))},
    };
    if (const auto id = find_property(properties, {"client.assume-role.external-id"})) {
      form.emplace_back("ExternalId", *id);
    }
    form_ = encode_query(form);
  }

  AwsKeys keys() override {
    const std::scoped_lock lock(mutex_);
    if (now_ms() >= renew_at_ms_) RetryPolicy().run([this] { renew(); });
    return keys_;
  }

 private:
  void renew() {
    const HttpResponse response = http_.send({
        .method = "POST",
        .url = endpoint_,
        .headers = {{"Content-Type", "application/x-www-form-urlencoded"}},
        .body = form_,
        .sigv4 = AwsSigning{caller_->keys(), region_, "sts"},
    });
    const Xml reply = Xml::parse(response.body);
    const Xml& granted = reply["AssumeRoleResult"]["Credentials"];
    const auto expiry = parse_utc_time(granted["Expiration"].text);
    if (!response.ok() || !expiry) {
      const bool passing =
          response.fault() == Fault::kTransient || reply["Error"]["Code"].text == "Throttling";
      fail(passing ? Fault::kTransient : Fault::kDenied, "cannot assume role {}: HTTP {} {} {}", role_,
           response.status, reply["Error"]["Code"].text, reply["Error"]["Message"].text);
    }
    keys_ = {granted["AccessKeyId"].text, granted["SecretAccessKey"].text, granted["SessionToken"].text};
    renew_at_ms_ = now_ms() + (*expiry - now_ms()) / 2;
  }

  std::unique_ptr<AwsCredentials> caller_;
  std::string role_;
  HttpClient http_;
  std::string region_;
  std::string endpoint_;
  std::string form_;
  std::mutex mutex_;
  AwsKeys keys_;
  std::int64_t renew_at_ms_ = 0;
};

// The SDK's chain passes over a profile's role_arn, and would go on with other credentials.
std::unique_ptr<AwsCredentials> profile_credentials(const std::string& profile, Properties properties,
                                                    std::string_view service, int hops_left) {
  const auto role = profile_setting(profile, "role_arn");
  const auto source = profile_setting(profile, "source_profile");
  const bool from_machine = profile_setting(profile, "credential_source").has_value();
  const bool overridden = profile.empty() && environment_variable("AWS_ACCESS_KEY_ID");
  if (!role || overridden || hops_left == 0 || (!source && !from_machine)) return sdk_credentials(profile);

  auto caller =
      source ? profile_credentials(*source, properties, service, *source == profile ? 0 : hops_left - 1)
             : sdk_credentials("");
  properties["client.assume-role.external-id"] = profile_setting(profile, "external_id").value_or("");
  return std::make_unique<AssumedRole>(std::move(caller), *role, properties, service);
}

}  // namespace

std::unique_ptr<AwsCredentials> find_aws_credentials(const Properties& properties, std::string_view service) {
  const auto id = setting(properties, service, "access-key-id");
  const auto secret = setting(properties, service, "secret-access-key");
  if (id.has_value() != secret.has_value()) {
    fail(Fault::kUsage, "set both {0}.access-key-id and {0}.secret-access-key, or neither", service);
  }
  std::unique_ptr<AwsCredentials> credentials;
  if (id && secret) {
    credentials = std::make_unique<FixedKeys>(
        AwsKeys{*id, *secret, setting(properties, service, "session-token").value_or("")});
  } else {
    credentials = profile_credentials(setting(properties, service, "profile-name").value_or(""), properties,
                                      service, 5);
  }
  auto role = find_property(properties, {"client.assume-role.arn"}).or_else([&] {
    return setting(properties, service, "role-arn");
  });
  if (!role) return credentials;
  return std::make_unique<AssumedRole>(std::move(credentials), std::move(*role), properties, service);
}

std::optional<std::string> find_aws_region(const Properties& properties, std::string_view service) {
  return setting(properties, service, "region")
      .or_else([&] { return find_property(properties, {"aws.region", "client.assume-role.region"}); })
      .or_else([] { return environment_variable("AWS_REGION"); })
      .or_else([] { return environment_variable("AWS_DEFAULT_REGION"); })
      .or_else([&] {
        return profile_setting(setting(properties, service, "profile-name").value_or(""), "region");
      });
}

std::string aws_endpoint(std::string_view service, std::string_view region) {
  return cat("https://{}.{}.amazonaws.com{}", service, region, region.starts_with("cn-") ? ".cn" : "");
}

}  // namespace serac
