#pragma once

#include <vector>

#include "replicate/operation.h"
#include "table/selection.h"

namespace serac {

// Brings every selected table up to date once, in parallel, following renames. A table that the
// source has dropped stays. The reports are sorted by name.
std::vector<TableReport> replicate_tables(const Route& route, const Selection& selection,
                                          const OperationOptions& options);

// Throws kUsage for a job whose replicas would lie among its source's files.
void check_warehouses(const Route& route);

}  // namespace serac
