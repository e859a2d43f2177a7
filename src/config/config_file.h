#pragma once

#include "config/config.h"

namespace serac {

// Relative paths in the text start from the folder of `file`. Throws kUsage, with file and line.
Config parse_config(std::string text, const std::string& file);

// For the objects of a service, as config/document.h lays them out.
Config read_config(const Json& document);

// Reads `file`, or without one the first of $SERAC_CONFIG, ./serac.yaml and
// ~/.config/serac/config.yaml. With none of them the config is empty.
Config load_config(const std::string& file);

}  // namespace serac
