#pragma once

#include <thread>
#include <variant>

#include "replicate/operation.h"
#include "service/recorder.h"

namespace serac {

// One replication or monitor, and the thread that runs it. Thread-safe.
class Job {
 public:
  using Definition = std::variant<Replication, Monitor>;

  Job(const std::string& id, Database& database, History& history, Feed& feed);
  // Leaves the stored state as it is, so that the job goes on after a restart.
  ~Job();

  // A job that is running starts again if the `meaning` of its definition has changed.
  void define(Definition definition, const Json& meaning);
  // Starts again if it is running and there are `options`.
  void start(const OperationOptions& options = {});
  void stop();

  Definition definition() const;
  std::string state() const;
  bool is_running() const;
  Json status() const;
  Recorder& recorder() { return recorder_; }
  void save();

 private:
  Job(std::string id, Database& database, History& history, Feed& feed, const Json& saved);

  void launch(const OperationOptions& options);
  void run(const Definition& definition, const OperationOptions& options);
  void replicate(const Replication& job, OperationOptions options);
  void monitor(const Monitor& job);
  void set_state(std::string state, std::string reason = "");

  const std::string id_;
  Database& database_;
  History& history_;
  Feed& feed_;
  Recorder recorder_;

  mutable std::mutex mutex_;  // Guards the next five.
  Definition definition_;
  Json meaning_;
  std::string state_;
  std::string reason_;
  std::int64_t first_start_ms_;

  std::mutex saving_;
  std::mutex lifecycle_;  // Guards the thread.
  std::jthread thread_;
};

}  // namespace serac
