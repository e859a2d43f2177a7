#include "service/actions.h"

#include <algorithm>
#include <array>
#include <ranges>

#include "base/stop.h"

namespace serac {
namespace {

constexpr std::array kActionKinds{"restore", "switch"};

}  // namespace

class Actions::Progress : public Observer {
 public:
  Progress(std::int64_t action, std::string of_job) : id(action), job(std::move(of_job)) {}

  void planned(const std::string& table, std::uint64_t /*files*/, std::uint64_t bytes) override {
    const std::scoped_lock lock(mutex_);
    tables_[table] = {.planned_bytes = bytes};
  }

  void advanced(const std::string& table, std::uint64_t /*files*/, std::uint64_t bytes) override {
    const std::scoped_lock lock(mutex_);
    tables_[table].done_bytes += bytes;
  }

  void finished(const TableReport& report) override {
    const std::scoped_lock lock(mutex_);
    tables_[report.table].status = name_of(report.status);
  }

  Json to_json() const {
    const std::scoped_lock lock(mutex_);
    Json tables = Json::array();
    for (const auto& [name, table] : tables_) {
      tables.push_back(Json::object({{"table", name},
                                     {"status", table.status},
                                     {"planned_bytes", table.planned_bytes},
                                     {"done_bytes", table.done_bytes}}));
    }
    return Json::object({{"tables", std::move(tables)}});
  }

  const std::int64_t id;
  const std::string job;

 private:
  struct Table {
    std::string_view status = "running";
    std::uint64_t planned_bytes = 0;
    std::uint64_t done_bytes = 0;
  };

  mutable std::mutex mutex_;
  std::map<std::string, Table> tables_;
};

Actions::Actions(Scheduler& scheduler, Database& database)
    : database_(database), tasks_(scheduler, "run a restore") {
  best_effort("mark actions as interrupted", [&] {
    database_.execute("UPDATE actions SET status = 'interrupted' WHERE status = 'running'");
  });
}

std::shared_ptr<Actions::Progress> Actions::begin(const Action& action, bool is_alone) {
  const std::int64_t id = database_.next_id("actions");
  const std::scoped_lock lock(mutex_);
  if (is_alone && std::ranges::contains(running_ | std::views::values, action.job, &Progress::job))
    fail(Fault::kConflict, "a restore or a switch of '{}' is running", action.audit.object_name);
  return running_[id] = std::make_shared<Progress>(id, action.job);
}

void Actions::store_start(const Action& action, const Progress& progress) {
  database_.insert("actions", {Json::object({{"id", progress.id},
                                             {"job", action.job},
                                             {"kind", kActionKinds.at(std::to_underlying(action.kind))},
                                             {"actor", action.audit.actor},
                                             {"status", "running"},
                                             {"start_ms", now_ms()},
                                             {"end_ms", 0},
                                             {"request", action.request.dump()},
                                             {"report", "null"},
                                             {"error", ""}})});
}

Json Actions::carry_out(const Action& action, Progress& progress) {
  const auto end = [&](const char* status, const Json& report, const std::string& error) {
    const StopScope to_the_end;
    best_effort("store an action's report", [&] {
      database_.update("actions", Json::object({{"id", progress.id},
                                                {"status", status},
                                                {"end_ms", now_ms()},
                                                {"report", report.dump()},
                                                {"error", error}}));
    });
    const std::scoped_lock lock(mutex_);
    running_.erase(progress.id);
  };
  try {
    Json report = action.work(progress);
    AuditEntry verdict;
    verdict.conclude(report);
    end(verdict.error.empty() ? "done" : "failed", report, verdict.error);
    return report;
  } catch (const std::exception& error) {
    end(current_stop_token().stop_requested() ? "interrupted" : "failed", {}, error.what());
    throw;
  }
}

Json Actions::run(const Action& action) {
  const std::shared_ptr<Progress> progress = begin(action, false);
  best_effort("store an action", [&] { store_start(action, *progress); });
  return carry_out(action, *progress);
}

std::int64_t Actions::start(const Action& action) {
  const std::shared_ptr<Progress> progress = begin(action, true);
  if (const std::optional<Error> failure = failure_of([&] { store_start(action, *progress); })) {
    const std::scoped_lock lock(mutex_);
    running_.erase(progress->id);
    throw Error(*failure);
  }
  tasks_.run({}, [this, action, progress] {
    AuditEntry entry = action.audit;
    if (const auto failure = failure_of([&] { entry.conclude(carry_out(action, *progress)); }))
      entry.conclude(Json::object({{"error", failure->what()}}));
    record_audit(database_, entry);
  });
  return progress->id;
}

Json Actions::to_json(Json row) const {
  for (const char* key : {"request", "report"}) row.set(key, Json::parse(row.string(key)));
  const std::scoped_lock lock(mutex_);
  const auto running = running_.find(row.integer("id"));
  const bool is_running = running != running_.end() && row.string("status") == "running";
  row.set("progress", is_running ? running->second->to_json() : Json());
  return row;
}

Json Actions::get(std::int64_t id) const { return to_json(database_.row("actions", id)); }

Json Actions::page(const std::string& job, Action::Kind kind, PageRequest request) const {
  request.filters = {{"job", job}, {"kind", kActionKinds.at(std::to_underlying(kind))}};
  Json found = database_.page("actions", request);
  for (Json& row : found.edit("items").items()) row = to_json(row);
  return found;
}

}  // namespace serac
