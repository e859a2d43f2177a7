#include <iostream>
#include <iterator>

#include <sys/prctl.h>
#include <csignal>
#include "base/error.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "rewrite/tasks.h"

namespace serac {

int worker_command(const Arguments& /*arguments*/) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);  // Spark ends a task by killing only the process that started this one.
  const std::string input{std::istreambuf_iterator<char>(std::cin), {}};
  TaskKinds kinds = transfer_tasks();
  kinds.merge(rewrite::rewrite_tasks());
  const Json result =
      while_reading("the shard on standard input", [&] { return run_shard(Json::parse(input), kinds); });
  print(result.dump() + '\n');
  return result.has("error") ? kExitFailed : kExitWell;
}

}  // namespace serac
