#include "service/service.h"

#include <algorithm>
#include <filesystem>
#include <ranges>

#include "base/hash.h"
#include "base/log.h"
#include "base/stop.h"
#include "config/document.h"
#include "config/yaml.h"
#include "storage/path.h"
#include "stream/stream.h"

namespace serac {
namespace {

constexpr int kSampleEverySeconds = 5;
constexpr int kSaveEverySeconds = 30;
constexpr std::size_t kMostSamples = 720;

std::string state_key(const Database& database) {
  if (const auto key = environment_variable("SERAC_STATE_KEY"); key && !key->empty()) return *key;
  if (database.folder().empty())
    fail(Fault::kUsage, "state in PostgreSQL needs SERAC_STATE_KEY, the key that encrypts its secrets");
  const std::string file = join_path(database.folder(), "secret.key");
  if (Storage().create(file, to_hex(random_bytes(32)))) {
    std::filesystem::permissions(file, std::filesystem::perms::owner_read);
  }
  return std::string(trim(Storage().read(file)));
}

bool asks_to_start(const Json& body) { return Yaml::from_json(body["start"], "start").boolean(); }

}  // namespace

Service::Service(const ServiceSettings& settings)
    : settings_(settings),
      database_(settings.state),
      objects_(database_, state_key(database_)),
      tokens_(database_),
      history_(database_, feed_),
      checks_(database_, feed_) {}

Service::~Service() {
  housekeeper_ = {};
  for (const std::string& id : jobs_ | std::views::keys) checks_.cancel(id);
  jobs_.clear();
}

void Service::resume() {
  const std::scoped_lock changing(changing_);
  resumed_ = true;
  sync_jobs();
  housekeeper_ = std::jthread([this](const std::stop_token& stop) {
    const StopScope stoppable(stop);
    // It ends only by being stopped.
    ignoring_errors([&] { keep_house(); });
  });
}

void Service::watch_over() {
  for (;; sleep_seconds(1)) database_.confirm_lock();
}

void Service::keep_house() {
  Alerts alerts(settings_.alerts);
  for (int second = 1;; ++second) {
    sleep_seconds(1);
    const auto failure = failure_of([&] {
      const std::vector<Json> described = describe_jobs();
      for (const Json& one : described) alerts.review(one);
      if (second % kSampleEverySeconds == 0) take_sample(described);
      const std::scoped_lock changing(changing_);
      for (const auto& [id, running] : jobs_) {
        if (!running->is_running() && running->state() != "complete") continue;
        running->recorder().flush();
        if (second % kSaveEverySeconds == 0) running->save();
        const Json tables = running->status()["tables"];
        // A first copy that is still under way would only be found incomplete.
        const bool has_settled = tables.integer("current") + tables.integer("failing") >
                                 tables.integer("waiting") + tables.integer("copying");
        if (const auto task = running->check_task(); task && has_settled) checks_.start_if_due(id, *task);
      }
    });
    if (failure) log(Severity::kError, *failure);
    if (second % kSampleEverySeconds != 0) continue;
    failure_of([&] {
      while (history_.forget_before(now_ms() - settings_.history_ms)) sleep_seconds(0.05);
    });
  }
}

void Service::take_sample(const std::vector<Json>& jobs) {
  std::int64_t lag_ms = 0;
  for (const Json& one : jobs) {
    if (one["status"].string("state") == "replicating")
      lag_ms = std::max(lag_ms, one["status"].optional_integer("lag_ms").value_or(0));
  }
  const std::scoped_lock lock(mutex_);
  std::uint64_t bytes = 0;
  for (const auto& one : jobs_ | std::views::values) bytes += one->recorder().bytes_copied;
  const std::uint64_t copied = bytes - std::min(bytes, std::exchange(bytes_sampled_, bytes));
  samples_.push_back(Json::object(
      {{"time_ms", now_ms()}, {"lag_ms", lag_ms}, {"bytes_per_second", copied / kSampleEverySeconds}}));
  if (samples_.size() > kMostSamples) samples_.pop_front();
  feed_.publish("sample", samples_.back());
}

Json Service::samples() const {
  const std::scoped_lock lock(mutex_);
  return Json::array({samples_.begin(), samples_.end()});
}

std::shared_ptr<Job> Service::job(const Object& object) const {
  const std::scoped_lock lock(mutex_);
  const auto found = jobs_.find(object.id);
  if (found == jobs_.end()) fail(Fault::kNotFound, "there is no job '{}'", object.name);
  return found->second;
}

Json Service::describe(const Object& object) {
  Json json = object.to_json();
  if (!is_job_kind(object.kind)) return json;
  json.set("status", job(object)->status());
  json.edit("status").set("last_check", checks_.latest(object.id));
  return json;
}

std::vector<Json> Service::describe_jobs() {
  std::vector<Json> described;
  for (const std::string_view kind : kJobKinds) {
    for (const Object& object : objects_.list(kind)) {
      // One that is being created or deleted just now is left out.
      failure_of([&] {
        const Json full = describe(object);
        described.push_back(Json::object(
            {{"id", object.id}, {"name", object.name}, {"kind", kind}, {"status", full["status"]}}));
      });
    }
  }
  return described;
}

void Service::sync_jobs() {
  if (!resumed_) return;
  const Config config = objects_.config();
  std::map<std::string, std::shared_ptr<Job>> next;
  for (const std::string_view kind : kJobKinds) {
    for (const Object& object : objects_.list(kind)) {
      const auto present = jobs_.find(object.id);
      const auto one = present != jobs_.end() ? present->second
                                              : std::make_shared<Job>(object.id, database_, history_, feed_);
      one->define(config.jobs.at(object.name), objects_.meaning_of(object));
      // A job that an operator has stopped stays so, whatever the file says.
      if (std::ranges::contains(to_start_, object.name) && one->state() == "inactive") one->start();
      next[object.id] = one;
    }
  }
  to_start_.clear();
  {
    const std::scoped_lock lock(mutex_);
    jobs_.swap(next);
  }
  for (const Json& row : database_.select("jobs", "true", {})) {
    if (jobs_.contains(row.string("job"))) continue;
    checks_.cancel(row.string("job"));
    history_.forget_job(row.string("job"));
  }
  feed_.publish("objects", Json::object());
}

Object Service::save(std::string_view kind, const Json& body, const std::string& id) {
  const std::scoped_lock changing(changing_);
  Object object = objects_.save(kind, body, id);
  if (asks_to_start(body)) to_start_.push_back(object.name);
  sync_jobs();
  return object;
}

void Service::prepare_removal(const std::vector<Object>& doomed, bool keep_slots) const {
  for (const Object& object : doomed) {
    if (!resumed_ || !is_job_kind(object.kind)) continue;
    if (job(object)->is_running()) {
      fail(Fault::kConflict, "{} '{}' is running; stop it before deleting it", singular(object.kind),
           object.name);
    }
    // By this row, sync_jobs finds the checks to cancel and the history to forget.
    job(object)->save();
  }
  // Last, since a slot cannot be brought back.
  for (const Object& object : doomed) {
    if (object.kind != "streams" || keep_slots || (resumed_ && job(object)->state() == "inactive")) continue;
    const Config config = objects_.config();
    if (const auto failure = failure_of([&] { drop_slot(config.job_as<Stream>(object.name, "stream")); })) {
      fail(Fault::kConflict,
           "cannot drop the slot of stream '{}', which would fill the source's disk: {}. If the source is "
           "gone, delete the stream with keep_slot=true",
           object.name, *failure);
    }
  }
}

void Service::remove(const Object& object, bool keep_slot) {
  const std::scoped_lock changing(changing_);
  prepare_removal({object}, keep_slot);
  objects_.remove(object);
  sync_jobs();
}

Json Service::apply(const Json& document, bool prune, bool dry_run) {
  const std::scoped_lock changing(changing_);
  // A dry run first, so that a document with a mistake costs no slot.
  Json changes = objects_.apply(document, prune, true);
  if (dry_run) return changes;
  std::vector<Object> doomed;
  for (const Json& change : changes.items()) {
    if (change.string("action") == "delete")
      doomed.push_back(objects_.get(change.string("kind"), change.string("name")));
  }
  prepare_removal(doomed, false);
  objects_.apply(document, prune, false);
  for (const std::string_view kind : kJobKinds) {
    for (const auto& [name, body] : document[kind].members()) {
      if (asks_to_start(body)) to_start_.push_back(name);
    }
  }
  sync_jobs();
  return changes;
}

Json Service::start_check(const Object& object, const CheckOptions& options) {
  // A check that began as its job was deleted would outlive the job.
  const std::scoped_lock changing(changing_);
  const std::optional<CheckTask> task = job(object)->check_task();
  if (!task) fail(Fault::kUsage, "this kind of job has no checks");
  return checks_.start(object.id, *task, options);
}

Json Service::export_document() {
  Json document = objects_.to_document();
  for (const Json& one : describe_jobs()) {
    const std::string& state = one["status"].string("state");
    if ((state == "replicating" || state == "enforced") &&
        document[one.string("kind")].has(one.string("name"))) {
      document.edit(one.string("kind")).edit(one.string("name")).set("start", true);
    }
  }
  return document;
}

}  // namespace serac
