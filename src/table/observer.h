#pragma once

#include <cstdint>
#include <string>

#include "table/report.h"

namespace serac {

// Hears how a job is getting on. It is called from many threads at once.
class Observer {
 public:
  virtual ~Observer() = default;

  virtual void warned(const std::string& /*message*/) {}
  // The table may have changed, and an operation on it will follow.
  virtual void queued(const std::string& /*table*/) {}
  // Each table that had changed by `time_ms` has been queued; unless there is an `error`.
  virtual void polled(std::int64_t /*time_ms*/, const std::string& /*error*/) {}
  // The source no longer has the table. The target has it if it is `kept`.
  virtual void vanished(const std::string& /*table*/, bool /*kept*/) {}
  // The target has no replica of it, whatever it had before.
  virtual void missing(const std::string& /*table*/) {}
  // Called again when a table is planned anew.
  virtual void planned(const std::string& /*table*/, std::uint64_t /*files*/, std::uint64_t /*bytes*/) {}
  virtual void advanced(const std::string& /*table*/, std::uint64_t /*files*/, std::uint64_t /*bytes*/) {}
  virtual void transferred(const std::string& /*table*/, const FileTransfer& /*transfer*/) {}
  virtual void finished(const TableReport& /*report*/) {}
  virtual void checked(const CheckReport& /*report*/) {}

  // That many changes of a stream have passed a stage. The oldest happened at `source_ms`, if known.
  virtual void passed(Stage /*stage*/, const std::string& /*table*/, std::uint64_t /*changes*/,
                      std::int64_t /*source_ms*/) {}
  // The warning is empty while there is no cause for one.
  virtual void retained_wal(std::uint64_t /*bytes*/, const std::string& /*warning*/) {}
};

}  // namespace serac
