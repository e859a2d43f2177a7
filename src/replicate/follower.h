#pragma once

#include "replicate/operation.h"
#include "table/selection.h"

namespace serac {

// Keeps every selected table up to date. Ends only by throwing kStopped. Leave to overwrite or to
// delete holds for each table's first success alone.
void follow_tables(const Route& route, const Selection& selection, const OperationOptions& options,
                   std::int64_t poll_ms);

}  // namespace serac
