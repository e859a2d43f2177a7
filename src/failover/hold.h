#pragma once

#include <thread>

#include "failover/ledger.h"

namespace serac {

// Holds the writes of every instance, by a turn in the primary's log that it keeps renewing. Its
// end lets them go on.
class Hold {
 public:
  // Throws kConflict if the record has moved on from `record`.
  Hold(Ledger& ledger, GroupRecord record);
  ~Hold();
  Hold(const Hold&) = delete;
  Hold& operator=(const Hold&) = delete;

  // Replaces the hold with `next`. Throws kConflict if it has been lost.
  void end_with(const GroupRecord& next);

 private:
  void renew();

  Ledger& ledger_;
  const std::string holder_;
  GroupRecord held_;
  bool has_ended_ = false;
  std::jthread renewer_;
};

}  // namespace serac
