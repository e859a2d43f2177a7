#pragma once

#include <atomic>
#include <map>
#include <string>
#include <thread>
#include <vector>

#include "stream/conveyor.h"
#include "stream/postgres/source_table.h"

namespace serac::stream::postgres {

// Loads tables in full from one snapshot, in the background. Each is swapped in by one commit, at
// the snapshot's position. The lanes, which must have their sinks, are held until this is destroyed.
class Load {
 public:
  Load(Conveyor& conveyor, std::vector<Lane*> lanes);
  ~Load();

  bool is_done() const { return is_done_; }

 private:
  void run();

  Conveyor& conveyor_;
  const std::vector<Lane*> lanes_;
  std::atomic<bool> is_done_ = false;
  std::jthread thread_;
};

}  // namespace serac::stream::postgres
