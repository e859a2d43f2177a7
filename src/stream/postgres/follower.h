#pragma once

#include <vector>

#include "stream/conveyor.h"

namespace serac::stream::postgres {

std::vector<TableReport> follow(Conveyor& conveyor);
// What a run would do. It changes nothing on either side.
std::vector<TableReport> rehearse(Conveyor& conveyor);

}  // namespace serac::stream::postgres
