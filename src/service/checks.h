#pragma once

#include <atomic>
#include <map>
#include <thread>

#include "service/database.h"
#include "service/feed.h"
#include "table/observer.h"

namespace serac {

// How to check one job.
struct CheckTask {
  std::string name;
  JobMode mode;
  CheckSchedule schedule;
  std::function<std::vector<CheckReport>(const CheckOptions&, Observer&)> run;
};

// Runs checks in the background, one per job at a time, and keeps what they find. Thread-safe.
class Checks {
 public:
  Checks(Database& database, Feed& feed);

  // Returns the check's row. Throws kConflict if the job has one running.
  Json start(const std::string& job_id, const CheckTask& job, const CheckOptions& options);
  void start_if_due(const std::string& job_id, const CheckTask& job);
  void cancel(const std::string& job_id);
  // The latest that has ended; null if none has.
  Json latest(const std::string& job_id);

 private:
  struct Running {
    std::atomic<bool> has_ended = false;
    std::jthread thread;
  };

  // Returns the row as it ends.
  Json run(Json row, const CheckTask& job, const CheckOptions& options);

  Database& database_;
  Feed& feed_;
  std::mutex mutex_;
  std::map<std::string, Running> running_;
};

}  // namespace serac
