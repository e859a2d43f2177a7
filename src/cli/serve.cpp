#include <cstdlib>

#include "api/server.h"
#include "base/log.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "config/document.h"

namespace serac {

int serve_command(const Arguments& arguments) {
  const Json document = arguments.config_file.empty() ? Json() : read_document(arguments.config_file);
  try {
    Service service(arguments.service);
    if (!document.is_null())
      log(Severity::kInfo, "applied the config file",
          {{"changes", service.apply(document, arguments.prune, false)}});
    Server server(service, arguments.server);
    if (const auto token = service.tokens().ensure_admin(environment_variable("SERAC_TOKEN"))) {
      print(cat("The admin token, shown only this once: {}\n", *token));
    }
    if (arguments.serve) print(cat("The console is at {}\n", server.url()));
    service.resume();
    server.start();
    log(Severity::kInfo, "listening", {{"url", server.url()}});
    if (const auto failure = failure_of([&] { service.watch_over(); })) {
      // A standby may have taken over already, so there is no time for jobs to end in order.
      log(Severity::kError, "lost the state, and its lock: " + *failure);
      std::_Exit(kExitFailed);
    }
  } catch (const Error& error) {
    if (error.fault() != Fault::kStopped) throw;
  }
  log(Severity::kInfo, "stopped");
  return kExitWell;
}

}  // namespace serac
