#pragma once

#include <optional>

#include "config/config.h"

namespace serac {

// From .pyiceberg.yaml, in the folders where PyIceberg looks for it.
std::optional<CatalogConfig> find_pyiceberg_catalog(const std::string& name);

}  // namespace serac
