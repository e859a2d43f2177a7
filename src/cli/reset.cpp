
#include "cli/client.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "jobs/kinds.h"
#include "migrate/settings.h"

namespace serac {
namespace {

void confirm_reset(const Arguments& arguments) {
  confirm(format("This migrates every table of '{}' again, and copies all its files anew.", arguments.first),
          arguments.yes);
}

}  // namespace

int reset_command(const Arguments& arguments) {
  if (!uses_service(arguments)) {
    load_job(arguments.config_file, arguments.first).job_as<Migration>(arguments.first, "migration");
    confirm_reset(arguments);
    Arguments once = arguments;
    once.once = true;
    return run_job_command(once);
  }
  confirm_reset(arguments);
  const Json job = ask(arguments, "POST", format("migrations/{}/reset", percent_encode(arguments.first)),
                       Json::object({{"confirm", true}}));
  return answer(arguments, job, format("{}: {}\n", job.string("name"), job["status"].string("state")));
}

}  // namespace serac
