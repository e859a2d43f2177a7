#pragma once

#include "base/json.h"

namespace serac {

// The requirements and updates that make a REST catalog turn `base`, null for a new table, into
// `wanted`. The server assigns some ids itself; this throws kRefused if one would come out changed.
Json table_commit_request(const Json& base, const Json& wanted);
Json view_commit_request(const Json& base, const Json& wanted);

}  // namespace serac
