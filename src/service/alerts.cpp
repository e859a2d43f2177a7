#include "service/alerts.h"

#include "base/log.h"
#include "base/text.h"

namespace serac {

Alerts::Alerts(AlertSettings settings)
    : settings_(std::move(settings)),
      http_({{"http-client.connection-timeout-ms", "3000"}, {"http-client.socket-timeout-ms", "5000"}}) {}

void Alerts::review(const Json& job) {
  if (settings_.webhook.empty()) return;
  const Json& status = job["status"];
  const std::string& state = status.string("state");
  const bool is_on = state == "replicating" || state == "enforced";
  const std::int64_t lag_ms = status.optional_integer("lag_ms").value_or(0);
  update(job, "lag",
         is_on && lag_ms >= settings_.lag_ms
             ? cat("is {} behind", format_duration(static_cast<double>(lag_ms) / 1000))
             : "");

  const std::int64_t failing = status["tables"].integer("failing");
  std::string failure = state == "failed" ? "has failed: " + status.string("reason") : "";
  if (is_on && failing >= settings_.failing_tables)
    failure = cat("has {} failing", count_of(static_cast<std::uint64_t>(failing), "table"));
  if (is_on && !status.string("poll_error").empty()) failure = "cannot poll: " + status.string("poll_error");
  const Json& tables = status["tables"];
  if (is_on && tables.integer("dropped") > 0 &&
      failing + tables.integer("current") + tables.integer("waiting") + tables.integer("copying") == 0) {
    failure = "has a source that has lost all its tables";
  }
  update(job, "failure", failure);

  const Json& group = status["group"];
  update(job, "stranded", group["stranded"].items().empty() ? "" : "has stranded commits");
  update(job, "split", group["state"].text() == "split" ? "has two primaries, and takes no writes" : "");
  const std::string checked = status["last_check"]["status"].text();
  update(job, "check", checked == "inconsistent" || checked == "failed" ? "did not pass its last check" : "");
  update(job, "deletion",
         status.integer("deletions_held") > 0 ? "holds a mass deletion until it is confirmed" : "");
}

void Alerts::update(const Json& job, const std::string& alert, const std::string& complaint) {
  const std::string key = job.string("id") + alert;
  const bool fires = !complaint.empty();
  if (fires == firing_.contains(key)) return;
  const std::string text =
      cat("serac: {} {}", job.string("name"), fires ? complaint : cat("no longer has its {} alert", alert));
  const std::string body = Json::object({{"alert", alert},
                                         {"state", fires ? "firing" : "resolved"},
                                         {"job", job["name"]},
                                         {"job_id", job["id"]},
                                         {"time_ms", now_ms()},
                                         {"text", text}})
                               .dump();
  const auto failure = failure_of([&] {
    const HttpResponse response =
        http_.send({"POST", settings_.webhook, {{"Content-Type", "application/json"}}, body});
    if (!response.ok()) fail(response.fault(), "HTTP {}", response.status);
  });
  if (failure) return log(Severity::kWarning, "cannot call the webhook: " + *failure);
  if (firing_.erase(key) == 0) firing_.insert(key);
}

}  // namespace serac
