#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "stream/kafka/envelope.h"

namespace serac::stream::kafka {

// Reads a topic's partitions, each in its order. The two halves of a key change may lie in
// different ones; each waits for the other, since the insert needs the deleted row's large values.
class TopicReader {
 public:
  // `old_half` is the delete, if the event is the insert of a key change.
  using Visitor = std::function<void(const Event& event, const Event* old_half)>;

  // `index` is the partition's among those that the consumer is assigned.
  void add_partition(const Place& start, std::int64_t end, std::size_t index);

  // Visits some of what has arrived, and returns whether there was any. Errors name the offset.
  bool read(Consumer& consumer, const Visitor& visit);
  // Whether it has read up to the ends that it was given.
  bool has_caught_up() const;
  bool is_at_end() const;
  // Of the first records that have not been visited.
  std::vector<Place> places() const;

 private:
  struct Partition {
    Place next;
    std::int64_t end = 0;
    std::size_t index = 0;
    std::deque<Event> ahead;
    bool is_drained = false;  // The broker has nothing after those.
    std::int64_t waiting_since_ms = 0;
  };

  bool fetch(Partition& partition, Consumer& consumer);
  bool step(Partition& partition, Consumer& consumer, const Visitor& visit);
  bool is_hopeless(Partition& partition) const;

  std::vector<Partition> partitions_;
  EnvelopeParser parser_;
};

}  // namespace serac::stream::kafka
