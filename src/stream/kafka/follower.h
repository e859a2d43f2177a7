#pragma once

#include <functional>
#include <vector>

#include "stream/conveyor.h"

namespace serac::stream::kafka {

std::vector<TableReport> follow(Conveyor& conveyor);
// What a run would do. It changes nothing on either side.
std::vector<TableReport> rehearse(Conveyor& conveyor);
// Gives the changes that the tables lack to `print`.
void tail(Conveyor& conveyor, const std::function<void(const Json&)>& print);

}  // namespace serac::stream::kafka
