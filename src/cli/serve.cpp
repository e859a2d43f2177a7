#include <malloc.h>
#include <algorithm>
#include <cstdlib>
#include <thread>

#include "api/probes.h"
#include "api/server.h"
#include "api/views.h"
#include "base/log.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "config/document.h"
#include "jobs/kinds.h"

namespace serac {
namespace {

void apply_config_file(Service& service, const Json& document, const Arguments& arguments) {
  const std::vector<ObjectChange> changes = service.apply(document, arguments.prune, false);
  log(Severity::kInfo, "applied the config file",
      {{"changes", to_json_array(changes, &ObjectChange::to_json)}});
  AuditEntry entry{.actor = "config file", .action = "serve -c " + arguments.config_file, .verb = "apply"};
  for (const ObjectChange& change : changes) entry.changes.append_range(change.describe());
  if (!changes.empty()) record_audit(service.database(), entry);
}

void let_an_admin_in(Access& access) {
  const std::string given = environment_variable("SERAC_TOKEN").value_or("");
  if (!given.empty()) return access.tokens().adopt(given);
  // The output may be a log, so a token is printed only if there is no other way in.
  if (access.has_admin_group()) return;
  if (const std::optional<Token> token = access.tokens().ensure_admin())
    print(format("The admin token, shown only this once: {}\n", token->secret));
}

}  // namespace

int serve_command(const Arguments& arguments) {
  // Each arena keeps the most that its threads ever needed, and by default there are eight for each core.
  // NOLINTNEXTLINE(concurrency-mt-unsafe): the only other thread waits for a signal.
  mallopt(M_ARENA_MAX, static_cast<int>(std::max(std::thread::hardware_concurrency(), 2U)));
  const Json document =
      arguments.config_file.empty() ? Json() : read_document(arguments.config_file, config_sections());
  show_ignored_failures();
  process_throttle().set_rate(arguments.bytes_per_second.value_or(0));
  ServiceSettings settings = arguments.service;
  settings.oidc.client_secret = trim(environment_variable("SERAC_OIDC_CLIENT_SECRET").value_or(""));
  std::optional<Probes> probes;
  if (!arguments.probe_listen.empty()) probes.emplace(arguments.probe_listen);
  try {
    Service service(settings);
    if (!document.is_null()) apply_config_file(service, document, arguments);
    Server server(service, arguments.server);
    let_an_admin_in(service.access());
    if (arguments.serve) print(format("The console is at {}\n", server.url()));
    service.resume();
    server.start();
    const auto set_ready = [&](bool is_ready) {
      if (probes) probes->set_ready(is_ready);
    };
    set_ready(true);
    const std::shared_ptr<void> until_stopped(nullptr, [&](void*) { set_ready(false); });
    log(Severity::kInfo, "listening", {{"url", server.url()}});
    if (const auto failure = failure_of([&] { service.watch_over(); })) {
      // A standby may have taken over already, so there is no time for jobs to end in order.
      log(Severity::kError, failure->within("lost the state, and its lock").what());
      std::_Exit(kExitFailed);
    }
  } catch (const Error& error) {
    if (error.fault() != Fault::kStopped) throw;
  }
  log(Severity::kInfo, "stopped");
  return kExitWell;
}

}  // namespace serac
