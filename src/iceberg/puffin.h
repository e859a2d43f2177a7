#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "base/json.h"

namespace serac {

using PathFunction = std::function<std::string(std::string_view)>;

struct PuffinFile {
  std::string_view blobs;  // All that precedes the footer, the opening magic included.
  Json footer;

  // Empty for a bare deletion vector, which some writers store without Puffin's frame.
  static std::optional<PuffinFile> parse(std::string_view bytes);
  std::string encode() const;
};

// Replaces the footer alone, so every blob keeps its offset.
std::string map_deletion_vector_paths(std::string_view bytes, const PathFunction& map);

}  // namespace serac
