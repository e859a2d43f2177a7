#pragma once

#include <deque>
#include <memory>

#include "service/alerts.h"
#include "service/checks.h"
#include "service/job.h"
#include "service/objects.h"
#include "service/tokens.h"

namespace serac {

struct ServiceSettings {
  std::string state;
  std::int64_t history_ms = 30 * kDayMs;
  AlertSettings alerts;
};

// All that `serac serve` does, apart from HTTP. Thread-safe.
class Service {
 public:
  // No job runs until resume(), so that a config file can be applied first.
  explicit Service(const ServiceSettings& settings);
  ~Service();

  void resume();
  // Ends by throwing: kStopped, or whatever shows that the state is no longer this instance's.
  void watch_over();

  Database& database() { return database_; }
  const Objects& objects() const { return objects_; }
  Tokens& tokens() { return tokens_; }
  const Feed& feed() const { return feed_; }
  std::shared_ptr<Job> job(const Object& object) const;

  // As Object::to_json, and for a job with its status.
  Json describe(const Object& object);
  std::vector<Json> describe_jobs();
  // The worst lag and the bytes copied, every few seconds of the last hour.
  Json samples() const;

  Object save(std::string_view kind, const Json& body, const std::string& id = "");
  // A stream takes its slot with it, unless that is to be kept.
  void remove(const Object& object, bool keep_slot);
  Json apply(const Json& document, bool prune, bool dry_run);
  Json export_document();
  // Returns the check's row.
  Json start_check(const Object& object, const CheckOptions& options);

 private:
  void prepare_removal(const std::vector<Object>& doomed, bool keep_slots) const;
  void sync_jobs();
  void keep_house();
  void take_sample(const std::vector<Json>& jobs);

  const ServiceSettings settings_;
  Database database_;
  Feed feed_;
  Objects objects_;
  Tokens tokens_;
  History history_;
  Checks checks_;

  std::mutex changing_;  // Held through each change of objects and jobs.
  bool resumed_ = false;
  std::vector<std::string> to_start_;
  mutable std::mutex mutex_;  // Guards the next three.
  std::map<std::string, std::shared_ptr<Job>> jobs_;
  std::deque<Json> samples_;
  std::uint64_t bytes_sampled_ = 0;
  std::jthread housekeeper_;
};

}  // namespace serac
