#pragma once

#include "base/json.h"

namespace serac {

// Holds a table or view, null if there is none, to the requirements of a REST commit. Throws
// kConflict for one that fails, and kUsage for an unknown one.
void check_requirements(const Json& metadata, const Json& requirements);

bool requires_creation(const Json& requirements);

}  // namespace serac
