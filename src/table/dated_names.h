#pragma once

#include "catalog/catalog.h"

namespace serac {

// NAME_displaced_YYYYMMDD_HHMMSS, by the time of the entry's last change, so a retry finds it again.
TableId displaced_name(const TableId& id, const CatalogEntry& entry);
bool is_displaced_name(const std::string& name);

}  // namespace serac
