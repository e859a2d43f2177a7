#pragma once

#include <memory>

#include "storage/store.h"

namespace serac::simulation {

// Of the current world, for sim:// paths.
std::shared_ptr<Store> open_simulated_store();

}  // namespace serac::simulation
