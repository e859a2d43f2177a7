#pragma once

#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>
#include <thread>

#include "table/observer.h"

namespace serac {

// Shows a job on standard error: with a bar on a terminal, and in plain lines elsewhere.
class Progress : public Observer {
 public:
  explicit Progress(bool dry_run);
  ~Progress() override;

  void warned(const std::string& message) override;
  void planned(const std::string& table, std::uint64_t files, std::uint64_t bytes) override;
  void advanced(const std::string& table, std::uint64_t files, std::uint64_t bytes) override;
  void finished(const TableReport& report) override;
  void checked(const CheckReport& report) override;

 private:
  struct Amount {
    std::uint64_t files = 0;
    std::uint64_t bytes = 0;
  };
  struct Work {
    Amount planned;
    Amount done;
  };
  struct Sample {
    double seconds;
    std::uint64_t bytes;
  };

  void tick_until(const std::stop_token& done);
  void settle(const std::string& table);
  std::string status_line();
  void say(const std::string& lines);

  const bool dry_run_;
  const bool on_terminal_;

  std::mutex mutex_;  // Guards the rest.
  std::map<std::string, Work> running_;
  Amount settled_;
  std::deque<Sample> samples_;
  bool bar_shown_ = false;
  std::jthread ticker_;
};

}  // namespace serac
