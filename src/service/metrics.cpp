#include "service/metrics.h"

#include <map>

namespace serac {
namespace {

class Metrics {
 public:
  void add(const std::string& name, std::string_view help, const std::string& labels, double value) {
    std::string& text = families_[name];
    if (text.empty())
      text = cat("# HELP serac_{0} {1}\n# TYPE serac_{0} {2}\n", name, help,
                 name.ends_with("_total") ? "counter" : "gauge");
    text += cat("serac_{}{{{}}} {}\n", name, labels, value);
  }

  std::string text() const {
    std::string all;
    for (const auto& [name, family] : families_) all += family;
    return all;
  }

 private:
  std::map<std::string, std::string> families_;
};

void add_job(const Json& job, const Recorder& counts, Metrics& metrics) {
  const Json& status = job["status"];
  // Prometheus has a label `job` of its own. A name holds no control character, so JSON's quoting fits.
  const std::string name = "name=" + job["name"].dump();
  const auto add = [&](const char* metric, const char* help, auto value) {
    metrics.add(metric, help, name, static_cast<double>(value));
  };
  const auto add_seconds = [&](const char* metric, const char* help, const char* key) {
    if (status.has(key)) add(metric, help, static_cast<double>(status.integer(key)) / 1000);
  };
  for (const char* state : {"inactive", "replicating", "stopped", "complete", "enforced", "failed"}) {
    metrics.add("job_state", "1 for the state that the job is in.", cat("{},state=\"{}\"", name, state),
                status.string("state") == state ? 1 : 0);
  }
  add("poll_failing", "1 while the source cannot be polled, or the target listed.",
      !status.string("poll_error").empty());
  if (job.string("kind") == "monitors") return;
  for (const auto& [state, count] : status["tables"].members()) {
    metrics.add("tables", "Tables by state.", cat("{},state=\"{}\"", name, state),
                static_cast<double>(count.integer()));
  }
  add_seconds("lag_seconds", "The largest lag of any table.", "lag_ms");
  add_seconds("recovery_point_timestamp_seconds", "The oldest recovery point of any table.",
              "recovery_point_ms");
  add("queue_tables", "Tables that wait for an operation.", status["tables"].integer("waiting"));
  add("deletions_held", "Tables with a mass deletion that waits to be confirmed.",
      status.integer("deletions_held"));
  add("copied_bytes_total", "Bytes of data, delete and statistics files copied.", counts.bytes_copied.load());
  add("copied_files_total", "Data, delete and statistics files copied.", counts.files_copied.load());
  add("operations_total", "Operations that have ended.", counts.operations.load());
  add("failures_total", "Operations that have failed.", counts.failures.load());
  if (const Json& group = status["group"]; !group.is_null()) {
    add("failover_epoch", "The group's epoch, which each switch raises.", group.integer("epoch"));
    add("replicated_through_timestamp_seconds", "The group's replication timestamp.",
        static_cast<double>(group.optional_integer("replicated_through_ms").value_or(0)) / 1000);
    add("stranded_tables", "Tables that are kept for their stranded commits.",
        group["stranded"].items().size());
  }
  for (const auto& [stage, count] : status["stages"].members()) {
    metrics.add("stream_changes_total", "Changes that have passed a stage.",
                cat("{},stage=\"{}\"", name, stage), static_cast<double>(count.integer("changes")));
  }
  if (status.has("retained_wal_bytes"))
    add("retained_wal_bytes", "The source's log that the stream's slot holds back.",
        status.integer("retained_wal_bytes"));
  if (status.has("last_check"))
    add("check_failing", "1 if the last check did not pass.",
        status["last_check"].string("status") != "consistent");
}

}  // namespace

std::string render_metrics(Service& service) {
  Metrics metrics;
  for (const Json& job : service.describe_jobs()) {
    failure_of([&] { add_job(job, service.job({.id = job.string("id")})->recorder(), metrics); });
  }
  return metrics.text();
}

}  // namespace serac
