#include "cli/program.h"

int main(int argc, char** argv) { return serac::run_program(argc, argv); }
