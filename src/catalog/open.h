#pragma once

#include <memory>

#include "catalog/catalog.h"

namespace serac {

struct CatalogSettings {
  std::string type;
  std::string name;
  std::string warehouse;  // A location; may be empty.
  Properties properties;
};

const Strings& catalog_types();

// Throws kUsage for bad settings. It connects on first use.
std::unique_ptr<Catalog> open_catalog(const CatalogSettings& settings, Storage storage);

}  // namespace serac
