#pragma once

#include <string>

#include "service/service.h"

namespace serac {

// In Prometheus's text format.
std::string render_metrics(Service& service);

}  // namespace serac
