#pragma once

#include "cli/arguments.h"
#include "replicate/operation.h"

namespace serac {

// Both print the result, and return the exit code.
int conclude_copies(const std::vector<TableReport>& reports, const Arguments& arguments);
int conclude_checks(const std::vector<CheckReport>& reports, const Arguments& arguments, JobMode mode);

OperationOptions options_of(const Arguments& arguments);

int verify_job(const Arguments& arguments);

}  // namespace serac
