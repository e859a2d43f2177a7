#include "service/job.h"

#include <algorithm>

#include "base/error.h"
#include "base/log.h"
#include "base/stop.h"
#include "replicate/follower.h"
#include "replicate/job.h"
#include "replicate/open_route.h"
#include "table/allowance.h"
#include "table/monitor.h"

namespace serac {
namespace {

// So that a monitor that starts again does not bring back events that have been aged out.
constexpr std::int64_t kLongestLookBackMs = kDayMs;

Json saved_state(Database& database, const std::string& id) {
  const std::vector<Json> rows = database.select("jobs", "job = ?", {id});
  return rows.empty() ? Json() : Json::parse(rows[0].string("saved"));
}

}  // namespace

Job::Job(const std::string& id, Database& database, History& history, Feed& feed)
    : Job(id, database, history, feed, saved_state(database, id)) {}

Job::Job(std::string id, Database& database, History& history, Feed& feed, const Json& saved)
    : id_(std::move(id)),
      database_(database),
      history_(history),
      feed_(feed),
      recorder_(saved["board"], id_, database, history),
      state_(saved.has("state") ? saved.string("state") : "inactive"),
      reason_(saved["reason"].text()),
      first_start_ms_(saved.optional_integer("first_start_ms").value_or(0)) {}

Job::~Job() { thread_ = {}; }

void Job::define(Definition definition, const Json& meaning) {
  const std::scoped_lock lifecycle(lifecycle_);
  bool changed = false;
  {
    const std::scoped_lock lock(mutex_);
    definition_ = std::move(definition);
    changed = std::exchange(meaning_, meaning) != meaning;
  }
  if (changed && is_running()) launch({});
}

void Job::start(const OperationOptions& options) {
  const std::scoped_lock lifecycle(lifecycle_);
  if (!is_running() || options.confirm_deletions || !options.tables_to_overwrite.empty()) launch(options);
}

void Job::stop() {
  const std::scoped_lock lifecycle(lifecycle_);
  thread_ = {};
  if (is_running()) set_state("stopped");
}

void Job::launch(const OperationOptions& options) {
  thread_ = {};
  {
    const std::scoped_lock lock(mutex_);
    if (first_start_ms_ == 0) first_start_ms_ = now_ms();
  }
  set_state("replicating");
  thread_ = std::jthread([this, options, current = definition()](const std::stop_token& stop) {
    const StopScope stoppable(stop);
    run(current, options);
  });
}

void Job::run(const Definition& definition, const OperationOptions& options) {
  std::optional<std::string> failure;
  // Whoever stopped it sets the state.
  ignoring_errors([&] {
    failure = failure_of([&] {
      if (const auto* replication = std::get_if<Replication>(&definition)) replicate(*replication, options);
      if (const auto* watch = std::get_if<Monitor>(&definition)) monitor(*watch);
    });
  });
  const StopScope shielded;
  failure_of([&] {
    recorder_.end_run(false);
    recorder_.abandon_operations();
    if (failure) set_state("failed", *failure);
    save();
  });
}

void Job::replicate(const Replication& job, OperationOptions options) {
  options.clean_up = true;
  OpenRoute opened(job, recorder_);
  check_warehouses(opened.route());
  const Selection selection{job.include, job.exclude};
  std::vector<TableReport> reports;
  const auto paused = [&](const std::string& reason) {
    recorder_.end_run(false);
    recorder_.abandon_operations();
    set_state(reason.empty() ? "replicating" : "enforced", reason);
  };
  run_within_limits(
      job.limits, [&] { return recorder_.bytes_today(); }, paused,
      [&] {
        recorder_.begin_run(job.mode == JobMode::kContinuous);
        if (job.mode == JobMode::kContinuous)
          follow_tables(opened.route(), selection, options.spend(), job.poll_ms);
        reports = replicate_tables(opened.route(), selection, options.spend());
      });
  recorder_.end_run(true);
  const auto failed =
      static_cast<std::uint64_t>(std::ranges::count(reports, TableStatus::kFailed, &TableReport::status));
  set_state(failed == 0 ? "complete" : "failed", failed == 0 ? "" : count_of(failed, "table") + " failed");
}

void Job::monitor(const Monitor& job) {
  recorder_.begin_run(true);
  const std::int64_t since_ms = [&] {
    const std::scoped_lock lock(mutex_);
    return std::max(first_start_ms_, now_ms() - kLongestLookBackMs);
  }();
  run_monitor(job, since_ms, recorder_,
              [&](const TableId& table, const Json& snapshot) { history_.add_event(id_, table, snapshot); });
}

void Job::set_state(std::string state, std::string reason) {
  const Json news = Json::object({{"job", id_}, {"state", state}, {"reason", reason}});
  log(state == "failed" ? Severity::kError : Severity::kInfo, "job " + state,
      {{"job", id_}, {"reason", reason}});
  {
    const std::scoped_lock lock(mutex_);
    state_ = std::move(state);
    reason_ = std::move(reason);
  }
  save();
  feed_.publish("job", news);
}

void Job::save() {
  const std::scoped_lock one_at_a_time(saving_);
  Json saved = Json::object({{"board", recorder_.to_saved()}});
  {
    const std::scoped_lock lock(mutex_);
    saved.set("state", state_);
    saved.set("reason", reason_);
    saved.set("first_start_ms", first_start_ms_);
  }
  database_.execute("INSERT INTO jobs VALUES (?, ?) ON CONFLICT (job) DO UPDATE SET saved = excluded.saved",
                    {id_, saved.dump()});
}

Job::Definition Job::definition() const {
  const std::scoped_lock lock(mutex_);
  return definition_;
}

std::string Job::state() const {
  const std::scoped_lock lock(mutex_);
  return state_;
}

bool Job::is_running() const {
  const std::string now = state();
  return now == "replicating" || now == "enforced";
}

Json Job::status() const {
  Json status = recorder_.summary();
  const std::scoped_lock lock(mutex_);
  status.set("state", state_);
  status.set("reason", reason_);
  return status;
}

}  // namespace serac
