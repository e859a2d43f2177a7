#pragma once

#include <memory>

#include "base/oauth.h"

namespace serac {

// From gcs.oauth2.token, a key file or the machine's own account. Null with gcs.no-auth.
std::unique_ptr<AccessToken> find_gcs_token(const Properties& properties);

}  // namespace serac
