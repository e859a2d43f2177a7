#pragma once

#include <future>
#include <map>
#include <optional>
#include <vector>

#include "base/thread_pool.h"
#include "table/selection.h"

namespace serac {

// Finds which of a catalog's selected tables have changed, by the cheapest means that it offers.
// Events only say where to look; a timer lists everything regardless. For one thread.
class Watcher {
 public:
  struct Changes {
    std::vector<TableId> changed;  // At first, every table.
    std::vector<TableId> gone;
    std::int64_t complete_to_ms = 0;  // No change before this time is still to come; 0 if none is known.
  };

  Watcher(const Catalog& catalog, const Selection& selection, ThreadPool& pool, Observer& observer)
      : catalog_(catalog), selection_(selection), pool_(pool), observer_(observer) {}

  // After it has thrown, the next call misses nothing.
  Changes poll();

 private:
  // A stream is believed once it has moved, and no longer when a change comes without an event.
  enum class Trust : std::uint8_t { kUntried, kBelieved, kDisbelieved };

  std::optional<Events> read_events();
  void hold_back_twins(std::vector<Selected>& tables);
  Changes list_all();
  // The tables in which a listing, made without holding up the polls, differs from what is known.
  std::optional<std::vector<TableId>> reconcile();
  Changes look_at(std::vector<TableId> tables);
  // A table that cannot be asked for gets a new answer each time, so that its operation tells why.
  std::optional<std::string> location_of(const TableId& id) const;

  const Catalog& catalog_;
  const Selection& selection_;
  ThreadPool& pool_;
  Observer& observer_;
  std::map<TableId, std::string> locations_;
  std::optional<double> listed_at_seconds_;
  std::optional<std::int64_t> event_id_;
  Trust trust_ = Trust::kUntried;
  std::map<TableId, double> twins_since_seconds_;
  bool events_refused_ = false;
  std::int64_t listing_began_ms_ = 0;
  std::future<std::vector<Selected>> listing_;
};

}  // namespace serac
