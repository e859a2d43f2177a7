#include "failover/tally.h"

#include <algorithm>
#include <ranges>

namespace serac {

GroupProgress Tally::progress() const {
  const std::scoped_lock lock(mutex_);
  return progress_;
}

void Tally::adopt(GroupProgress stored) {
  const std::scoped_lock lock(mutex_);
  if (stored.looked_ms <= progress_.looked_ms) return;
  progress_ = std::move(stored);
  listed_.clear();
}

TableProgress Tally::of(const TableId& id) const {
  const std::scoped_lock lock(mutex_);
  const auto found = progress_.tables.find(id);
  return found == progress_.tables.end() ? TableProgress{} : found->second;
}

std::optional<TableId> Tally::other_name_of(const std::string& uuid, const TableId& id) const {
  const std::scoped_lock lock(mutex_);
  for (const auto& [other, table] : progress_.tables) {
    if (!uuid.empty() && table.uuid == uuid && other != id) return other;
  }
  return std::nullopt;
}

std::vector<TableId> Tally::behind(bool gone) const {
  const std::scoped_lock lock(mutex_);
  std::vector<TableId> ids;
  for (const auto& [id, table] : progress_.tables) {
    if (table.behind_since_ms && table.is_gone == gone) ids.push_back(id);
  }
  return ids;
}

std::size_t Tally::count_present() const {
  const std::scoped_lock lock(mutex_);
  return listed_.size();
}

TableProgress& Tally::mark_behind(const TableId& id) {
  TableProgress& table = progress_.tables[id];
  if (!table.behind_since_ms) table.behind_since_ms = progress_.looked_ms;
  return table;
}

void Tally::saw_primary(Listing listing, std::int64_t start_ms) {
  const std::scoped_lock lock(mutex_);
  for (const auto& [id, location] : listing) {
    TableProgress& table = progress_.tables[id];
    table.is_gone = false;
    if (table.primary_location != location) mark_behind(id);
  }
  for (const TableId& id : progress_.tables | std::views::keys) {
    if (!listing.contains(id)) mark_behind(id).is_gone = true;
  }
  listed_ = std::move(listing);
  progress_.looked_ms = start_ms;
}

std::vector<TableId> Tally::saw_secondary(const Listing& listing, const GroupProgress& before) {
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

void Tally::doubt_all() {
  const std::scoped_lock lock(mutex_);
  for (const TableId& id : progress_.tables | std::views::keys) mark_behind(id);
}

void Tally::doubt(const TableId& id, const std::function<void(TableProgress&)>& edit) {
  const std::scoped_lock lock(mutex_);
  edit(mark_behind(id));
}

void Tally::carried(const TableId& id, TableProgress table, std::int64_t start_ms) {
  const std::scoped_lock lock(mutex_);
  const auto listed = listed_.find(id);
  if (progress_.looked_ms >= start_ms &&
      (listed == listed_.end() || listed->second != table.primary_location))
    table.behind_since_ms = start_ms;
  progress_.tables[id] = std::move(table);
}

void Tally::renamed(const TableId& from, const TableId& to) {
  const std::scoped_lock lock(mutex_);
  TableProgress& before = mark_behind(from);
  TableProgress& after = mark_behind(to);
  after.uuid = std::exchange(before.uuid, "");
  after.secondary_location = std::exchange(before.secondary_location, "");
  after.behind_since_ms = std::min(after.behind_since_ms, before.behind_since_ms);
  before.primary_location.clear();
}

void Tally::forget(const TableId& id) {
  const std::scoped_lock lock(mutex_);
  progress_.tables.erase(id);
  // It has been created again meanwhile.
  if (listed_.contains(id)) mark_behind(id).behind_since_ms = 0;
}

void Tally::set_namespace(const Namespace& space, const std::optional<Properties>& properties) {
  const std::scoped_lock lock(mutex_);
  progress_.namespaces.erase(space);
  if (properties) progress_.namespaces[space] = *properties;
}

}  // namespace serac
