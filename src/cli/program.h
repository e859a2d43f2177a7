#pragma once

namespace serac {

// Returns the exit code.
int run_program(int argc, char** argv);

}  // namespace serac
