#pragma once

#include "cli/arguments.h"

namespace serac {

// Calls the API of the service that the arguments name. Throws for a problem, unless it has a report.
Json ask(const Arguments& arguments, const std::string& method, const std::string& path,
         const Json& body = {});

// Whether a command that can work either way is to go through a service.
bool uses_service(const Arguments& arguments);

}  // namespace serac
