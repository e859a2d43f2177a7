#include <unistd.h>
#include <iostream>

#include "cli/client.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "config/config_file.h"

namespace serac {
namespace {

void confirm(const Arguments& arguments) {
  if (arguments.yes) return;
  const std::string what =
      cat("This migrates every table of '{}' again, and copies all its files anew.", arguments.first);
  if (isatty(STDIN_FILENO) == 0) fail(Fault::kUsage, "{} To go ahead, add --yes", what);
  print_to_stderr(what + " Go ahead? [y/N] ");
  std::string answer;
  std::getline(std::cin, answer);
  if (!to_lower(answer).starts_with('y')) fail(Fault::kUsage, "nothing was changed");
}

}  // namespace

int reset_command(const Arguments& arguments) {
  if (!uses_service(arguments)) {
    load_config(arguments.config_file).job_as<Migration>(arguments.first, "migration");
    confirm(arguments);
    Arguments once = arguments;
    once.once = true;
    return run_job_command(once);
  }
  confirm(arguments);
  const Json job = ask(arguments, "POST", cat("migrations/{}/reset", percent_encode(arguments.first)),
                       Json::object({{"confirm", true}}));
  print(arguments.json ? job.dump() + '\n'
                       : cat("{}: {}\n", job.string("name"), job["status"].string("state")));
  return kExitWell;
}

}  // namespace serac
