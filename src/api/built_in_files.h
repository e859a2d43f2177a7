#pragma once

#include <map>
#include <string_view>

namespace serac {

// The OpenAPI file and the console's files, by the path that they are served at.
const std::map<std::string_view, std::string_view>& built_in_files();

}  // namespace serac
