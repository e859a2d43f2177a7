#pragma once

#include <optional>
#include <vector>

#include "replicate/route.h"
#include "table/selection.h"

namespace serac {

struct CheckOptions {
  Depth depth = Depth::kFiles;
  bool repair = false;
  bool overwrite = false;  // Lets a repair replace what may not be serac's.
};

// Compares a table with its replica, reading both afresh. Throws only kStopped.
CheckReport check_table(const Route& route, const TableNames& names, const CheckOptions& options);

// Being behind is the normal state of a continuous job alone.
bool is_acceptable(const CheckReport& report, JobMode mode);

// The same for every selected table of either side, sorted by name.
std::vector<CheckReport> check_tables(const Route& route, const Selection& selection,
                                      const CheckOptions& options);

}  // namespace serac
