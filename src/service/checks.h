#pragma once

#include <atomic>
#include <map>
#include <thread>

#include "replicate/check/check.h"
#include "service/database.h"
#include "service/feed.h"

namespace serac {

// Runs checks in the background, one per job at a time, and keeps what they find. Thread-safe.
class Checks {
 public:
  Checks(Database& database, Feed& feed);

  // Returns the check's row. Throws kConflict if the job has one running.
  Json start(const std::string& job_id, const Replication& job, const CheckOptions& options);
  void start_if_due(const std::string& job_id, const Replication& job);
  void cancel(const std::string& job_id);
  // The latest that has ended; null if none has.
  Json latest(const std::string& job_id);

 private:
  struct Running {
    std::atomic<bool> has_ended = false;
    std::jthread thread;
  };

  // Returns the row as it ends.
  Json run(Json row, const Replication& job, const CheckOptions& options);

  Database& database_;
  Feed& feed_;
  std::mutex mutex_;
  std::map<std::string, Running> running_;
};

}  // namespace serac
