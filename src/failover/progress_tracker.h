#pragma once

#include <functional>
#include <mutex>
#include <unordered_set>

#include "failover/progress.h"

namespace serac {

// Keeps a group's progress true while listings and operations overlap. Thread-safe.
class ProgressTracker {
 public:
  using Listing = std::map<TableId, std::string>;  // Metadata locations.

  // A table that the primary is known to have.
  struct Listed {
    TableId id;
    std::string location;  // In its last listing.
    bool is_behind = false;
  };

  GroupProgress progress() const;
  std::vector<Listed> listed() const;
  // Takes what another instance, or an earlier run, has stored if that is the more recent.
  void adopt(GroupProgress stored);
  TableProgress of(const TableId& id) const;
  // Another name under which the secondary has the table with that UUID.
  std::optional<TableId> other_name_of(const std::string& uuid, const TableId& id) const;
  // The tables that are behind and that the primary has, or else that it has not.
  std::vector<TableId> behind(bool gone) const;
  std::size_t count_present() const;

  // `start` is when the listing began. A table without a location was not asked for, and has been since
  // `complete_to`. Calls must not overlap.
  void saw_primary(Listing listing, const Moment& start, const std::optional<Moment>& complete_to = {});
  // Returns the names that are not known. `before` is the progress from before the listing.
  std::vector<TableId> saw_secondary(const Listing& listing, const GroupProgress& before);
  void mark_all_stale();
  // Makes it behind, with what is known of it.
  void mark_stale(const TableId& id, const std::function<void(TableProgress&)>& edit);
  // The secondary has the state that was read from the primary at `start`.
  void replicated(const TableId& id, TableProgress table, const Moment& start);
  void renamed(const TableId& from, const TableId& to);
  void forget(const TableId& id);
  // Without properties it is forgotten.
  void set_namespace(const Namespace& space, const std::optional<Properties>& properties);

 private:
  TableProgress& mark_behind(const TableId& id);

  mutable std::mutex mutex_;
  GroupProgress progress_;
  Listing listed_;
  std::optional<Moment> looked_;
  std::optional<Moment> complete_to_;      // The progress's looked_ms.
  std::unordered_set<std::string> uuids_;  // That any table has had, which spares a new one the search.
};

}  // namespace serac
