#include "service/checks.h"

#include <algorithm>

#include "base/error.h"
#include "base/log.h"
#include "base/stop.h"

namespace serac {
namespace {

// A table that has lost a million files needs no million reasons.
constexpr std::size_t kMostProblemsKept = 100;

class ResultWriter : public Observer {
 public:
  ResultWriter(Database& database, std::int64_t check) : database_(database), check_(check) {}

  void checked(const CheckReport& report) override {
    CheckReport shortened = report;
    shortened.problems.resize(std::min(report.problems.size(), kMostProblemsKept));
    shortened.repaired.resize(std::min(report.repaired.size(), kMostProblemsKept));
    Json json = shortened.to_json();
    json.set("problem_count", report.problems.size());
    database_.insert("check_results", {Json::object({{"id", database_.next_id("check_results")},
                                                     {"check_id", check_},
                                                     {"status", name_of(report.status)},
                                                     {"report", json.dump()}})});
  }

 private:
  Database& database_;
  std::int64_t check_;
};

}  // namespace

Checks::Checks(Database& database, Feed& feed) : database_(database), feed_(feed) {
  database_.execute("UPDATE checks SET status = 'interrupted' WHERE status = 'running'");
}

Json Checks::start(const std::string& job_id, const CheckTask& job, const CheckOptions& options) {
  const std::scoped_lock lock(mutex_);
  if (const auto found = running_.find(job_id); found != running_.end() && !found->second.has_ended) {
    fail(Fault::kConflict, "a check of '{}' is running", job.name);
  }
  const Json row = Json::object({{"id", database_.next_id("checks")},
                                 {"job", job_id},
                                 {"depth", depth_names().at(std::to_underlying(options.depth))},
                                 {"mode", options.repair ? "repair" : "verify"},
                                 {"status", "running"},
                                 {"start_ms", now_ms()},
                                 {"end_ms", 0},
                                 {"table_count", 0},
                                 {"faulty_count", 0},
                                 {"error", ""}});
  database_.insert("checks", {row});
  feed_.publish("check", row);
  running_.erase(job_id);
  Running& running = running_[job_id];
  running.thread = std::jthread([this, &running, row, job, options](const std::stop_token& stop) {
    const StopScope stoppable(stop);
    const Json result = run(row, job, options);
    running.has_ended = true;
    failure_of([&] { database_.update("checks", result); });
    feed_.publish("check", result);
  });
  return row;
}

Json Checks::run(Json row, const CheckTask& job, const CheckOptions& options) {
  try {
    ResultWriter writer(database_, row.integer("id"));
    const std::vector<CheckReport> reports = job.run(options, writer);
    const auto faulty = std::ranges::count_if(
        reports, [&](const CheckReport& report) { return !is_acceptable(report, job.mode); });
    row.set("table_count", reports.size());
    row.set("faulty_count", faulty);
    row.set("status", faulty == 0 ? "consistent" : "inconsistent");
  } catch (const std::exception& error) {
    row.set("status", current_stop_token().stop_requested() ? "interrupted" : "failed");
    row.set("error", error.what());
  }
  row.set("end_ms", now_ms());
  log(row.string("status") == "consistent" ? Severity::kInfo : Severity::kError, "check", {{"check", row}});
  return row;
}

void Checks::start_if_due(const std::string& job_id, const CheckTask& job) {
  if (job.schedule.every_ms == 0) return;
  const std::vector<Json> last =
      database_.select("checks", "job = ? AND status <> 'interrupted' ORDER BY id DESC LIMIT 1", {job_id});
  if (last.empty() || (last[0].string("status") != "running" &&
                       now_ms() - last[0].integer("start_ms") >= job.schedule.every_ms)) {
    start(job_id, job, {job.schedule.depth});
  }
}

void Checks::cancel(const std::string& job_id) {
  const std::scoped_lock lock(mutex_);
  running_.erase(job_id);
}

Json Checks::latest(const std::string& job_id) {
  const std::vector<Json> rows = database_.select(
      "checks", "job = ? AND status NOT IN ('running', 'interrupted') ORDER BY id DESC LIMIT 1", {job_id});
  return rows.empty() ? Json() : rows[0];
}

}  // namespace serac
