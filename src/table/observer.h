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
  // Called again when a table is planned anew.
  virtual void planned(const std::string& /*table*/, std::uint64_t /*files*/, std::uint64_t /*bytes*/) {}
  virtual void advanced(const std::string& /*table*/, std::uint64_t /*files*/, std::uint64_t /*bytes*/) {}
  virtual void finished(const TableReport& /*report*/) {}
  virtual void checked(const CheckReport& /*report*/) {}
};

}  // namespace serac
