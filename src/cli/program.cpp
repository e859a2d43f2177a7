#include "cli/program.h"

#include <sys/resource.h>

#include "base/error.h"
#include "base/stop.h"
#include "cli/arguments.h"
#include "cli/interrupt.h"
#include "cli/output.h"

namespace serac {
namespace {

// Many transfers at once need more descriptors than the usual soft limit.
void raise_open_file_limit() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

int report_failure(const Arguments& arguments, const std::string& message, int exit_code) {
  print_to_stderr(cat("serac: {}\n", message));
  if (arguments.json && exit_code != kExitUsage) {
    print(Json::object({{"tables", Json::array()}, {"error", message}}).dump() + '\n');
  }
  return exit_code;
}

}  // namespace

int run_program(int argc, char** argv) {
  Arguments arguments;
  if (const std::optional<int> exit_code = parse_arguments(argc, argv, arguments)) return *exit_code;
  raise_open_file_limit();
  const Interrupt interrupt;
  const StopScope stoppable(interrupt.token());
  try {
    return arguments.command(arguments);
  } catch (const Error& error) {
    if (error.fault() == Fault::kStopped) {
      return report_failure(arguments, "stopped; the next run goes on from here", interrupt.exit_code());
    }
    return report_failure(arguments, error.what(), error.fault() == Fault::kUsage ? kExitUsage : kExitFailed);
  } catch (const std::exception& error) {
    return report_failure(arguments, error.what(), kExitFailed);
  }
}

}  // namespace serac
