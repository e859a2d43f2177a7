#include "failover/progress_tracker.h"

#include <algorithm>
#include <ranges>

namespace serac {

GroupProgress ProgressTracker::progress() const {
  const std::scoped_lock lock(mutex_);
  return progress_;
}

std::vector<ProgressTracker::Listed> ProgressTracker::listed() const {
  const std::scoped_lock lock(mutex_);
  std::vector<Listed> tables;
  for (const auto& [id, table] : progress_.tables) {
    const auto listed = listed_.find(id);
    if (!table.is_gone || listed != listed_.end())
      tables.push_back(
          {id, listed != listed_.end() ? listed->second : "", table.behind_since_ms.has_value()});
  }
  return tables;
}

void ProgressTracker::adopt(GroupProgress stored) {
  const std::scoped_lock lock(mutex_);
  if (stored.looked_ms <= progress_.looked_ms) return;
  progress_ = std::move(stored);
  looked_ = complete_to_ = Moment::at(progress_.looked_ms);
  for (const TableProgress& table : progress_.tables | std::views::values) uuids_.insert(table.uuid);
  listed_.clear();
}

TableProgress ProgressTracker::of(const TableId& id) const {
  const std::scoped_lock lock(mutex_);
  const auto found = progress_.tables.find(id);
  return found == progress_.tables.end() ? TableProgress{} : found->second;
}

std::optional<TableId> ProgressTracker::other_name_of(const std::string& uuid, const TableId& id) const {
  const std::scoped_lock lock(mutex_);
  if (!uuids_.contains(uuid)) return std::nullopt;
  for (const auto& [other, table] : progress_.tables) {
    if (!uuid.empty() && table.uuid == uuid && other != id) return other;
  }
  return std::nullopt;
}

std::vector<TableId> ProgressTracker::behind(bool gone) const {
  const std::scoped_lock lock(mutex_);
  std::vector<TableId> ids;
  for (const auto& [id, table] : progress_.tables) {
    if (table.behind_since_ms && table.is_gone == gone) ids.push_back(id);
  }
  return ids;
}

std::size_t ProgressTracker::count_present() const {
  const std::scoped_lock lock(mutex_);
  return listed_.size();
}

TableProgress& ProgressTracker::mark_behind(const TableId& id) {
  TableProgress& table = progress_.tables[id];
  if (!table.behind_since_ms) table.behind_since_ms = progress_.looked_ms;
  return table;
}

void ProgressTracker::saw_primary(Listing listing, const Moment& start,
                                  const std::optional<Moment>& complete_to) {
  const std::scoped_lock lock(mutex_);
  // Times by a clock that has since been set back would promise too much.
  if (const std::int64_t jump_ms = complete_to_ ? progress_.looked_ms - complete_to_->time_ms() : 0;
      jump_ms > 0) {
    progress_.looked_ms -= jump_ms;
    for (TableProgress& table : progress_.tables | std::views::values) {
      if (table.behind_since_ms)
        table.behind_since_ms = std::max<std::int64_t>(*table.behind_since_ms - jump_ms, 0);
    }
  }
  // A Hadoop catalog still lists the folder of a table that was dropped since its last turn.
  std::erase_if(listing, [&](const auto& listed) {
    const auto known = progress_.tables.find(listed.first);
    return listed.second.empty() && (known == progress_.tables.end() || known->second.is_gone);
  });
  for (auto& [id, location] : listing) {
    TableProgress& table = progress_.tables[id];
    table.is_gone = false;
    if (location.empty()) location = table.behind_since_ms ? listed_[id] : table.primary_location;
    if (table.primary_location != location) mark_behind(id);
  }
  for (const TableId& id : progress_.tables | std::views::keys) {
    if (!listing.contains(id)) mark_behind(id).is_gone = true;
  }
  listed_ = std::move(listing);
  looked_ = start;
  // A full listing may have come between two turns.
  complete_to_ = complete_to ? std::max(*complete_to, complete_to_.value_or(*complete_to)) : start;
  progress_.looked_ms = complete_to_->time_ms();
}

std::vector<TableId> ProgressTracker::saw_secondary(const Listing& listing, const GroupProgress& before) {
  const std::scoped_lock lock(mutex_);
  for (const auto& [id, was] : before.tables) {
    const auto table = progress_.tables.find(id);
    if (table == progress_.tables.end() || table->second.secondary_location != was.secondary_location)
      continue;
    if (const auto found = listing.find(id); found != listing.end()) {
      if (found->second != was.secondary_location) mark_behind(id);
    } else if (!was.secondary_location.empty()) {
      table->second = {.behind_since_ms = table->second.is_gone ? table->second.behind_since_ms : 0,
                       .is_gone = table->second.is_gone};
    }
  }
  std::vector<TableId> unknown;
  for (const TableId& id : listing | std::views::keys) {
    if (!progress_.tables.contains(id) && !before.tables.contains(id)) unknown.push_back(id);
  }
  return unknown;
}

void ProgressTracker::mark_all_stale() {
  const std::scoped_lock lock(mutex_);
  for (const TableId& id : progress_.tables | std::views::keys) mark_behind(id);
}

void ProgressTracker::mark_stale(const TableId& id, const std::function<void(TableProgress&)>& edit) {
  const std::scoped_lock lock(mutex_);
  TableProgress& table = mark_behind(id);
  edit(table);
  uuids_.insert(table.uuid);
}

void ProgressTracker::replicated(const TableId& id, TableProgress table, const Moment& start) {
  const std::scoped_lock lock(mutex_);
  const auto listed = listed_.find(id);
  if (looked_ >= start && (listed == listed_.end() || listed->second != table.primary_location))
    table.behind_since_ms = start.time_ms();
  uuids_.insert(table.uuid);
  progress_.tables[id] = std::move(table);
}

void ProgressTracker::renamed(const TableId& from, const TableId& to) {
  const std::scoped_lock lock(mutex_);
  TableProgress& before = mark_behind(from);
  TableProgress& after = mark_behind(to);
  after.uuid = std::exchange(before.uuid, "");
  after.secondary_location = std::exchange(before.secondary_location, "");
  after.behind_since_ms = std::min(after.behind_since_ms, before.behind_since_ms);
  before.primary_location.clear();
}

void ProgressTracker::forget(const TableId& id) {
  const std::scoped_lock lock(mutex_);
  progress_.tables.erase(id);
  // It has been created again meanwhile.
  if (listed_.contains(id)) mark_behind(id).behind_since_ms = 0;
}

void ProgressTracker::set_namespace(const Namespace& space, const std::optional<Properties>& properties) {
  const std::scoped_lock lock(mutex_);
  progress_.namespaces.erase(space);
  if (properties) progress_.namespaces[space] = *properties;
}

}  // namespace serac
