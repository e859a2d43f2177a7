#pragma once

#include <string>
#include <string_view>

#include "replicate/inventory.h"

namespace serac {

// Each gives its input with the paths, and the sizes and bounds that follow from them, of the
// replica. All else passes through as it is. What the input names must be in the inventory.

std::string translate_manifest(std::string_view bytes, const Inventory& inventory);
std::string translate_manifest_list(std::string_view bytes, const Inventory& inventory);
// Works before the inventory is full too, with the names that files are likely to get.
Json translate_metadata(Json metadata, const Inventory& inventory);

// Names the properties that could lead a writer of the replica back to the source.
Strings warnings_about_properties(const Json& replica, const PathMap& paths);

}  // namespace serac
