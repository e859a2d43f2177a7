#pragma once

#include <functional>
#include <mutex>

#include "failover/progress.h"

namespace serac {

// Keeps a group's progress true while listings and operations overlap. Thread-safe.
class Tally {
 public:
  using Listing = std::map<TableId, std::string>;  // Metadata locations.

  GroupProgress progress() const;
  // Takes what another instance, or an earlier run, has stored if that is the more recent.
  void adopt(GroupProgress stored);
  TableProgress of(const TableId& id) const;
  // Another name under which the secondary has the table with that UUID.
  std::optional<TableId> other_name_of(const std::string& uuid, const TableId& id) const;
  // The tables that are behind and that the primary has, or else that it has not.
  std::vector<TableId> behind(bool gone) const;
  std::size_t count_present() const;

  // `start_ms` is when the listing began. Calls must not overlap.
  void saw_primary(Listing listing, std::int64_t start_ms);
  // Returns the names that are not known. `before` is the progress from before the listing.
  std::vector<TableId> saw_secondary(const Listing& listing, const GroupProgress& before);
  void doubt_all();
  // Makes it behind, with what is known of it.
  void doubt(const TableId& id, const std::function<void(TableProgress&)>& edit);
  // The secondary has the state that was read from the primary at `start_ms`.
  void carried(const TableId& id, TableProgress table, std::int64_t start_ms);
  void renamed(const TableId& from, const TableId& to);
  void forget(const TableId& id);
  // Without properties it is forgotten.
  void set_namespace(const Namespace& space, const std::optional<Properties>& properties);

 private:
  TableProgress& mark_behind(const TableId& id);

  mutable std::mutex mutex_;
  GroupProgress progress_;
  Listing listed_;
};

}  // namespace serac
