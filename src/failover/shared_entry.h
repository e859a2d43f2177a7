#pragma once

#include "replicate/route.h"
#include "table/report.h"

namespace serac {

// For data that both sites share: points the secondary's entry at the primary's own metadata file.
// `known_location` is where serac last left it. Throws kRefused if it holds something else that
// the primary lacks, unless `overwrite` lets that be kept under a dated name.
TableReport share_entry(const Route& route, const TablePair& pair, const std::string& known_location,
                        bool overwrite);

// Whether the secondary's entry is an earlier state of the primary's, or the same.
bool is_earlier_state(const CatalogEntry& secondary, const CatalogEntry& primary,
                      const std::string& known_location);

}  // namespace serac
