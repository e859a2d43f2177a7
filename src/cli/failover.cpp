#include "cli/client.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "failover/switch.h"
#include "jobs/kinds.h"

namespace serac {
namespace {

std::string time_or(const Json& time_ms, const char* otherwise) {
  return time_ms.is_null() ? otherwise : format_time(time_ms.integer());
}

std::string describe_timestamp(const Json& facts) {
  return time_or(facts["replicated_through_ms"], "none yet") +
         (facts.string("covers") == "metadata" ? " (metadata alone: the data is shared)" : "");
}

std::string describe_status(const Json& status) {
  std::vector<Strings> rows{
      {"primary", status.string("primary")},
      {"secondary", format("{} ({})", status.string("secondary"), status.string("secondary_state"))},
      {"epoch", format("{} ({})", status.integer("epoch"), status.string("state"))},
      {"replicated through", describe_timestamp(status)}};
  if (status.string("commit") == "synchronous")
    rows.push_back({"commits", status["synchronous_now"].boolean()
                                   ? "synchronous"
                                   : "not synchronous until the secondary rejoins"});
  for (const Json& site : status["sites"].items()) {
    if (!site.string("error").empty())
      rows.push_back({"does not answer", format("{}: {}", site.string("catalog"), site.string("error"))});
  }
  for (const Json& table : status["stranded"].items()) {
    rows.push_back({"stranded",
                    format("{} of {}, kept as {}:{}", count_of(table["snapshots"].items().size(), "snapshot"),
                           table.string("table"), table.string("catalog"), table.string("kept_as"))});
  }
  return as_columns(rows);
}

std::string describe_switch(const Json& report) {
  std::string text =
      format("{}: {} switch to {}, epoch {}\nreplicated through {}\n", report.string("status"),
             report.string("mode"), report.string("to"), report.integer("epoch"), describe_timestamp(report));
  std::vector<Strings> rows{{"TABLE", "STATE", "RECOVERY POINT", ""}};
  for (const Json& table : report["tables"].items()) {
    if (table.string("state") != "current" || report.string("mode") == "hard")
      rows.push_back({table.string("table"), table.string("state"),
                      time_or(table["recovery_point_ms"], "none"), table.string("error")});
  }
  if (rows.size() > 1) text += as_columns(rows);
  return text + report.string("statement") + '\n';
}

Json ask_service(const Arguments& arguments) {
  const std::string path = "failover-groups/" + percent_encode(arguments.first);
  const SwitchRequest& request = arguments.failover;
  if (request.to.empty()) return ask(arguments, "GET", path)["status"]["group"];
  Json body =
      Json::object({{"to", request.to}, {"hard", request.hard}, {"validate-only", request.validate_only}});
  if (request.accepts_missing) body.set("accept-missing", true);
  if (request.through_ms) body.set("if-replicated-through", format_exact_time(*request.through_ms));
  const Json reply = ask(arguments, "POST", path + "/failover", body);
  return reply.has("report") ? reply["report"] : reply;
}

Json act_alone(const Arguments& arguments) {
  Progress progress(false);
  progress.leave_out_unchanged();
  Group group(load_job(arguments.config_file, arguments.first)
                  .job_as<FailoverGroup>(arguments.first, "failover group"),
              progress);
  if (!arguments.failover.to.empty()) return switch_primary(group, arguments.failover).to_json();
  group.refresh();
  return group.status().to_json();
}

}  // namespace

int failover_command(const Arguments& arguments) {
  const Json result = uses_service(arguments) ? ask_service(arguments) : act_alone(arguments);
  const bool is_status = arguments.failover.to.empty();
  answer(arguments, result, is_status ? describe_status(result) : describe_switch(result));
  for (const std::string& warning : result["warnings"].strings())
    print_to_stderr(format("warning: {}\n", warning));
  if (result.has("error")) print_to_stderr(format("serac: {}\n", result.string("error")));
  return result.has("error") ? kExitFailed : kExitWell;
}

}  // namespace serac
