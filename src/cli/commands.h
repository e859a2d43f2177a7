#pragma once

#include "cli/arguments.h"

namespace serac {

// Each returns the exit code.
int copy_command(const Arguments& arguments);
int run_job_command(const Arguments& arguments);
int verify_command(const Arguments& arguments);
int ls_command(const Arguments& arguments);
int show_command(const Arguments& arguments);
int head_command(const Arguments& arguments);
int doctor_command(const Arguments& arguments);
int demo_command();

}  // namespace serac
