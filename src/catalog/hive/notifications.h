#pragma once

#include "catalog/catalog.h"
#include "catalog/hive/metastore.h"

namespace serac {

// Reads the metastore's event stream to its end. Without a listener it is simply empty.
Events read_notifications(const Metastore& metastore, std::optional<std::int64_t> after);

}  // namespace serac
