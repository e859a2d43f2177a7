#include <algorithm>

#include "base/http.h"
#include "cli/client.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "config/document.h"
#include "config/yaml.h"
#include "jobs/kinds.h"

namespace serac {
namespace {

Json find_job(const Arguments& arguments) {
  const Json status = ask(arguments, "GET", "status");
  Strings names;
  for (const Json& job : status["jobs"].items()) {
    if (job.string("name") == arguments.first || job.string("id") == arguments.first) return job;
    names.push_back(job.string("name"));
  }
  fail(Fault::kUsage, "the service has no job '{}'{}", arguments.first, suggestion(arguments.first, names));
}

std::string path_of(const Json& job) { return format("{}/{}", job.string("kind"), job.string("id")); }

Strings timing_of(const Json& status) {
  return {status.has("lag_ms") ? format_duration(static_cast<double>(status.integer("lag_ms")) / 1000) : "-",
          status.has("recovery_point_ms") ? format_time(status.integer("recovery_point_ms")) : "none"};
}

std::string describe_jobs(const std::vector<Json>& jobs) {
  std::vector<Strings> rows{{"JOB", "STATE", "LAG", "RECOVERY POINT", "TABLES", ""}};
  for (const Json& job : jobs) {
    const Json& status = job["status"];
    Strings counts;
    for (const auto& [state, count] : status["tables"].members()) {
      if (count.integer() > 0) counts.push_back(format("{} {}", count.integer(), state));
    }
    Strings& row = rows.emplace_back(Strings{job.string("name"), status.string("state")});
    row.append_range(timing_of(status));
    row.append_range(Strings{join(counts, ", "), status.string("reason") + status.string("poll_error")});
  }
  return as_columns(rows);
}

std::string describe_gaps(const std::vector<Json>& jobs, const Json& uncovered) {
  std::string text;
  for (const Json& job : jobs) {
    for (const std::string& warning : job["status"]["warnings"].strings())
      text += as_line(format("{}: {}", job.string("name"), warning));
    for (const Json& loss : job["status"]["losses"].items())
      text += as_line(format("{}: {} {}", job.string("name"), loss.string("table"),
                             Loss{loss.string("what"), loss.integer("restore_to_ms")}.describe()));
  }
  for (const Json& source : uncovered.items()) {
    const auto count = static_cast<std::uint64_t>(source.optional_integer("count").value_or(0));
    const Strings examples = source["examples"].strings();
    if (count > 0)
      text +=
          as_line(format("No job covers {} of {}: {}{}", count_of(count, "table"), source.string("catalog"),
                         join(examples, ", "), count > examples.size() ? ", ..." : ""));
  }
  return text.empty() ? text : '\n' + text;
}

int act_on_job(const Arguments& arguments, std::string_view action, const Json& body) {
  const Json job = ask(arguments, "POST", format("{}/{}", path_of(find_job(arguments)), action), body);
  return answer(arguments, job, format("{}: {}\n", job.string("name"), job["status"].string("state")));
}

}  // namespace

Json ask(const Arguments& arguments, const std::string& method, const std::string& path, const Json& body) {
  const std::string token = environment_variable("SERAC_TOKEN").value_or("");
  if (token.empty()) fail(Fault::kUsage, "set SERAC_TOKEN to a token of the service");
  const std::string server = as_endpoint(
      arguments.server_url.contains("://") ? arguments.server_url : "http://" + arguments.server_url);
  const std::string text = body.is_null() ? "" : body.dump();
  // These answer when they have caught up, however long that takes.
  const bool is_long = path.ends_with("/failover") || path.ends_with("/cut-over");
  const HttpResponse response =
      HttpClient({{"ssl.ca-file", arguments.ca_file},
                  {"http-client.socket-timeout-ms", std::to_string(is_long ? kDayMs : kMinuteMs)}})
          .send({method,
                 format("{}/api/v1/{}", server, path),
                 {{"Authorization", "Bearer " + token}, {"Content-Type", "application/json"}},
                 text});
  Json reply = Json::parse_or_null(response.body);
  if ((response.ok() && reply.is_object()) || reply.has("report")) return reply;
  if (!reply.has("detail"))
    fail(Fault::kFailed, "{} does not answer like serac: HTTP {}", server, response.status);
  // Only a mistake in the command changes the exit code.
  const ErrorKind kind = ErrorKind::from_code(reply["code"].text());
  const bool is_own_fault = kind.fault() == Fault::kUsage || kind.fault() == Fault::kStopped;
  throw Error(response.status == 422 ? Fault::kUsage
              : is_own_fault         ? Fault::kFailed
                                     : kind,
              reply["detail"].text());
}

bool uses_service(const Arguments& arguments) {
  if (!arguments.config_file.empty()) return false;
  return arguments.is_server_given || load_config("", {Wanted::Kind::kNothing}).file.empty();
}

int apply_command(const Arguments& arguments) {
  const Json reply =
      ask(arguments, "POST", format("apply?prune={}&dry_run={}", arguments.prune, arguments.dry_run),
          read_document(arguments.config_file, config_sections()));
  std::string text;
  for (const Json& change : reply["changes"].items()) {
    const std::string& kind = change.string("kind");
    text += format("{} {} '{}'\n", change.string("action"), kind.substr(0, kind.size() - 1),
                   change.string("name"));
    for (const std::string& field : change["fields"].strings()) text += format("    {}\n", field);
  }
  if (text.empty() || arguments.dry_run) text += "Nothing was changed.\n";
  return answer(arguments, reply, text);
}

int export_command(const Arguments& arguments) {
  const Json document = ask(arguments, "GET", "export");
  return answer(arguments, document, to_yaml_text(document));
}

int status_command(const Arguments& arguments) {
  const Json service = ask(arguments, "GET", "status");
  const std::vector<Json> jobs =
      arguments.first.empty() ? service["jobs"].items() : std::vector{find_job(arguments)};
  Json result = Json::object({{"jobs", Json::array(jobs)}, {"uncovered", service["uncovered"]}});
  std::string text = describe_jobs(jobs) + describe_gaps(jobs, service["uncovered"]);
  const JobKind* kind = arguments.first.empty() ? nullptr : find_job_kind(jobs.front().string("kind"));
  if (kind != nullptr && kind->targets) {
    std::vector<Strings> rows{{"TABLE", "STATE", "LAG", "RECOVERY POINT", ""}};
    result.set("tables", Json::array());
    for (Json page; page.is_null() || !page["items"].items().empty();) {
      page = ask(arguments, "GET",
                 format("{}/tables?limit=1000&offset={}", path_of(jobs.front()), rows.size() - 1));
      for (const Json& table : page["items"].items()) {
        result.edit("tables").push_back(table);
        rows.emplace_back(Strings{table.string("table"), table.string("state")})
            .append_range(timing_of(table));
        rows.back().push_back(table.string("error"));
      }
    }
    text += '\n' + as_columns(rows);
  }
  answer(arguments, result, text);
  const bool is_well = std::ranges::all_of(jobs, [](const Json& job) {
    const Json& status = job["status"];
    return status.string("state") != "failed" && status["tables"].integer("failing") == 0 &&
           status.string("poll_error").empty();
  });
  return is_well ? kExitWell : kExitFailed;
}

int start_command(const Arguments& arguments) {
  return act_on_job(arguments, "start",
                    Json::object({{"overwrite", arguments.tables_to_overwrite},
                                  {"confirm-deletions", arguments.confirm_deletions}}));
}

int forget_slots_command(const Arguments& arguments) {
  return act_on_job(arguments, "forget-slots", Json::object());
}

int stop_command(const Arguments& arguments) { return act_on_job(arguments, "stop", Json::object()); }

}  // namespace serac
