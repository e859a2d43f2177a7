#include <iostream>
#include <iterator>

#include <sys/prctl.h>
#include <csignal>
#include "base/error.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "transfer/shard.h"

namespace serac {

int worker_command(const Arguments& /*arguments*/) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);  // Spark ends a task by killing only the process that started this one.
  const std::string input{std::istreambuf_iterator<char>(std::cin), {}};
  const Json result =
      while_reading("the shard on standard input", [&] { return run_shard(Json::parse(input)); });
  print(result.dump() + '\n');
  return result.has("error") ? kExitFailed : kExitWell;
}

}  // namespace serac
