#pragma once

#include <functional>
#include <string_view>

#include "iceberg/manifest.h"
#include "replicate/placement.h"

namespace serac {

// Both throw kDamaged, saying how, unless the replica's file says what the source's does, apart from
// paths and what follows from them. They share no code with translation, so as to catch its faults.

void compare_manifest_lists(std::string_view source, std::string_view replica, const Placement& placement);

void compare_manifests(
    std::string_view source, std::string_view replica, const Placement& placement,
    const std::function<void(const ManifestEntry& source, const ManifestEntry& replica)>& visit);

// Whether `replica_path` is the place that `source_path` maps to.
bool corresponds(std::string_view source_path, std::string_view replica_path, const PathMap& paths);

}  // namespace serac
