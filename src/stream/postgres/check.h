#pragma once

#include <vector>

#include "stream/conveyor.h"

namespace serac::stream::postgres {

// Compares each table with the source at one place in the log. The changes that are on their way
// to a table are taken as made.
std::vector<CheckReport> check(const Stream& job, const CheckOptions& options, Observer& observer);

}  // namespace serac::stream::postgres
