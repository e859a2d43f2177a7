#pragma once

#include <memory>
#include <optional>
#include <string>

#include "config/config.h"

namespace serac {

// A table as the command line names it: a path, a URI or CATALOG:namespace.table.
struct Side {
  // Reads the config only if `text` names a catalog. Throws kUsage.
  Side(const std::string& text, const std::string& config_file, const Properties& properties);

  std::unique_ptr<Catalog> catalog;
  std::optional<TableId> table;  // Empty for CATALOG: alone.
  std::string warehouse;         // Empty for a path.
  std::string folder;            // Empty for a catalog.
  bool is_metadata_file = false;
};

}  // namespace serac
