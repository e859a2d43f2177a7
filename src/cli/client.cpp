#include <algorithm>

#include "base/http.h"
#include "cli/client.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "config/config_file.h"
#include "config/document.h"
#include "config/yaml.h"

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

std::string path_of(const Json& job) { return cat("{}/{}", job.string("kind"), job.string("id")); }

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
      if (count.integer() > 0) counts.push_back(cat("{} {}", count.integer(), state));
    }
    Strings& row = rows.emplace_back(Strings{job.string("name"), status.string("state")});
    row.append_range(timing_of(status));
    row.append_range(Strings{join(counts, ", "), status.string("reason") + status.string("poll_error")});
  }
  return as_columns(rows);
}

int act_on_job(const Arguments& arguments, std::string_view action, const Json& body) {
  const Json job = ask(arguments, "POST", cat("{}/{}", path_of(find_job(arguments)), action), body);
  print(arguments.json ? job.dump() + '\n'
                       : cat("{}: {}\n", job.string("name"), job["status"].string("state")));
  return kExitWell;
}

}  // namespace

Json ask(const Arguments& arguments, const std::string& method, const std::string& path, const Json& body) {
  const std::string token = environment_variable("SERAC_TOKEN").value_or("");
  if (token.empty()) fail(Fault::kUsage, "set SERAC_TOKEN to a token of the service");
  const std::string server = as_endpoint(
      arguments.server_url.contains("://") ? arguments.server_url : "http://" + arguments.server_url);
  const std::string text = body.is_null() ? "" : body.dump();
  const HttpResponse response =
      // A soft switch answers when it has caught up, however long that takes.
      HttpClient({{"ssl.ca-file", arguments.ca_file},
                  {"http-client.socket-timeout-ms",
                   std::to_string(path.ends_with("/failover") ? kDayMs : kMinuteMs)}})
          .send({method,
                 cat("{}/api/v1/{}", server, path),
                 {{"Authorization", "Bearer " + token}, {"Content-Type", "application/json"}},
                 text});
  Json reply = Json::parse_or_null(response.body);
  if ((response.ok() && reply.is_object()) || reply.has("report")) return reply;
  if (!reply.has("detail"))
    fail(Fault::kFailed, "{} does not answer like serac: HTTP {}", server, response.status);
  fail(response.status == 422 ? Fault::kUsage : Fault::kFailed, "{}", reply["detail"].text());
}

bool uses_service(const Arguments& arguments) {
  if (!arguments.config_file.empty()) return false;
  return arguments.is_server_given || load_config("").file.empty();
}

int apply_command(const Arguments& arguments) {
  const Json reply =
      ask(arguments, "POST", cat("apply?prune={}&dry_run={}", arguments.prune, arguments.dry_run),
          read_document(arguments.config_file));
  std::string text;
  for (const Json& change : reply["changes"].items()) {
    text +=
        cat("{} {} '{}'\n", change.string("action"), singular(change.string("kind")), change.string("name"));
    for (const std::string& field : change["fields"].strings()) text += cat("    {}\n", field);
  }
  if (text.empty() || arguments.dry_run) text += "Nothing was changed.\n";
  print(arguments.json ? reply.dump() + '\n' : text);
  return kExitWell;
}

int export_command(const Arguments& arguments) {
  const Json document = ask(arguments, "GET", "export");
  print(arguments.json ? document.dump() + '\n' : to_yaml_text(document));
  return kExitWell;
}

int status_command(const Arguments& arguments) {
  const std::vector<Json> jobs = arguments.first.empty() ? ask(arguments, "GET", "status")["jobs"].items()
                                                         : std::vector{find_job(arguments)};
  Json result = Json::object({{"jobs", Json::array(jobs)}});
  std::string text = describe_jobs(jobs);
  if (!arguments.first.empty() && jobs.front().string("kind") != "monitors") {
    std::vector<Strings> rows{{"TABLE", "STATE", "LAG", "RECOVERY POINT", ""}};
    result.set("tables", Json::array());
    for (Json page; page.is_null() || !page["items"].items().empty();) {
      page = ask(arguments, "GET",
                 cat("{}/tables?limit=1000&offset={}", path_of(jobs.front()), rows.size() - 1));
      for (const Json& table : page["items"].items()) {
        result.edit("tables").push_back(table);
        rows.emplace_back(Strings{table.string("table"), table.string("state")})
            .append_range(timing_of(table));
        rows.back().push_back(table.string("error"));
      }
    }
    text += '\n' + as_columns(rows);
  }
  print(arguments.json ? result.dump() + '\n' : text);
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

int stop_command(const Arguments& arguments) { return act_on_job(arguments, "stop", Json::object()); }

}  // namespace serac
