#pragma once

#include <memory>
#include <optional>
#include <string>

#include "base/aws/credentials.h"

namespace serac {

// The only door to the AWS SDK, which is started on first use.

// The named profile's credentials, or the default chain's for an empty name.
std::unique_ptr<AwsCredentials> sdk_credentials(const std::string& profile);

// A setting of the named profile, or of the default one, in the AWS config file.
std::optional<std::string> profile_setting(const std::string& profile, const std::string& key);

}  // namespace serac
