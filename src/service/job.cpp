#include "service/job.h"

#include <algorithm>

#include "base/deadline.h"
#include "base/error.h"
#include "base/log.h"
#include "base/stop.h"
#include "stream/stream.h"

namespace serac {
namespace {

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

void Job::define(JobDefinition definition, const Json& meaning) {
  const std::scoped_lock lifecycle(lifecycle_);
  bool changed = false;
  {
    const std::scoped_lock lock(mutex_);
    changed = std::exchange(meaning_, meaning) != meaning;
  }
  // The endpoint serves whether or not the job runs.
  std::shared_ptr<Group> group = this->group();
  if (const auto* config = std::get_if<FailoverGroup>(&definition); config != nullptr && changed) {
    group = std::make_shared<Group>(*config, recorder_);
    group->keep_watch();
  }
  if (const auto* stream = std::get_if<Stream>(&definition); stream != nullptr && changed) {
    const JobDefinition former = this->definition();
    if (const auto* was = std::get_if<Stream>(&former);
        was != nullptr && was->slot != stream->slot && state() != "inactive")
      recorder_.warned(
          cat("slot and publication {} stay in the source, and hold back its log until you drop them",
              was->slot));
    slot_watcher_ = in_background([this, job = *stream] { watch_retained_wal(job, recorder_); });
  }
  {
    const std::scoped_lock lock(mutex_);
    definition_ = std::move(definition);
    group_.swap(group);
  }
  if (changed && is_running()) launch({});
}

void Job::start(const OperationOptions& options) {
  const std::scoped_lock lifecycle(lifecycle_);
  if (!is_running() || options.confirm_deletions || options.reset || !options.tables_to_overwrite.empty())
    launch(options);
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

void Job::run(const JobDefinition& definition, const OperationOptions& options) {
  std::optional<std::string> failure;
  // Whoever stopped it sets the state.
  ignoring_errors([&] {
    failure = failure_of([&] { std::visit([&](const auto& job) { perform(job, options); }, definition); });
  });
  const StopScope shielded;
  failure_of([&] {
    recorder_.end_run(false);
    recorder_.abandon_operations();
    if (failure) set_state("failed", *failure);
    save();
  });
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

JobDefinition Job::definition() const {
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
  if (const std::shared_ptr<Group> present = group()) status.set("group", present->status());
  const std::scoped_lock lock(mutex_);
  if (std::holds_alternative<Stream>(definition_)) recorder_.stages.add_to(status);
  status.set("state", state_);
  status.set("reason", reason_);
  return status;
}

std::shared_ptr<Group> Job::group() const {
  const std::scoped_lock lock(mutex_);
  return group_;
}

Json Job::switch_primary(const SwitchRequest& request) {
  Json report = serac::switch_primary(*group(), request);
  if (request.validate_only) return report;
  log(Severity::kWarning, "failover " + report.string("status"),
      {{"job", id_},
       {"to", request.to},
       {"mode", report["mode"]},
       {"epoch", report["epoch"]},
       {"error", report["error"]}});
  feed_.publish("job", Json::object({{"job", id_}, {"state", state()}, {"reason", ""}}));
  return report;
}

}  // namespace serac
