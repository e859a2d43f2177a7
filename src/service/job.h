#pragma once

#include <thread>

#include "failover/switch.h"
#include "replicate/operation.h"
#include "service/checks.h"
#include "service/recorder.h"

namespace serac {

// One job of any kind, and the thread that runs it. Thread-safe.
class Job {
 public:
  Job(const std::string& id, Database& database, History& history, Feed& feed);
  // Leaves the stored state as it is, so that the job goes on after a restart.
  ~Job();

  // A job that is running starts again if the `meaning` of its definition has changed.
  void define(JobDefinition definition, const Json& meaning);
  // Starts again if it is running and there are `options`.
  void start(const OperationOptions& options = {});
  void stop();

  JobDefinition definition() const;
  std::string state() const;
  bool is_running() const;
  Json status() const;
  Recorder& recorder() { return recorder_; }
  void save();

  // Empty for a monitor.
  std::optional<CheckTask> check_task() const;
  // Null for other kinds. It must not outlive the job.
  std::shared_ptr<Group> group() const;
  Json switch_primary(const SwitchRequest& request);

 private:
  Job(std::string id, Database& database, History& history, Feed& feed, const Json& saved);

  void launch(const OperationOptions& options);
  void run(const JobDefinition& definition, const OperationOptions& options);
  void perform(const Replication& job, const OperationOptions& options);
  void perform(const Monitor& job, const OperationOptions& options);
  void perform(const Migration& job, const OperationOptions& options);
  void perform(const Stream& job, const OperationOptions& options);
  void perform(const FailoverGroup& job, const OperationOptions& options);
  // Runs `work` within the job's limits, and ends in the state that its reports call for.
  void perform_within_limits(const Replication& job, OperationOptions options,
                             const std::function<std::vector<TableReport>(const OperationOptions&)>& work);
  void set_state(std::string state, std::string reason = "");

  const std::string id_;
  Database& database_;
  History& history_;
  Feed& feed_;
  Recorder recorder_;

  mutable std::mutex mutex_;  // Guards the next six.
  JobDefinition definition_;
  Json meaning_;
  std::shared_ptr<Group> group_;
  std::string state_;
  std::string reason_;
  std::int64_t first_start_ms_;

  std::mutex saving_;
  std::mutex lifecycle_;  // Guards the threads.
  std::jthread thread_;
  std::jthread slot_watcher_;  // A slot holds back the log most of all while its stream is stopped.
};

}  // namespace serac
