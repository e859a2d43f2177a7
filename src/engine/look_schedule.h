#pragma once

#include <map>
#include <set>

#include "base/thread_pool.h"
#include "table/selection.h"

namespace serac {

// For a catalog that takes a request to tell where each table stands. A table that has changed lately is
// asked for at every poll, and the others take turns. For one thread at a time.
class LookSchedule {
 public:
  // Gives each table the location that its listing has left out: the present one, or that of its last turn.
  // Returns the time through which they all hold. `start` is when the listing began. The `urgent` wait for no
  // turn.
  Moment locate(const Catalog& catalog, std::vector<Selected>& tables, ThreadPool& pool, const Moment& start,
                const std::set<TableId>& urgent = {});
  // Whether the last call left the table for a later turn.
  bool has_skipped(const TableId& id) const;
  // How long it takes so many quiet tables to have one turn each.
  static double round_seconds(std::size_t tables);

 private:
  struct Look {
    std::string location;
    Moment time;
    std::optional<Moment> last_change;
  };

  std::vector<Selected*> choose_to_skip(std::vector<Selected>& tables, const std::set<TableId>& urgent) const;
  bool has_changed_folder(const Selected& table) const;

  std::map<TableId, Look> looks_;
  Moment last_poll_ = Moment::now();
};

}  // namespace serac
