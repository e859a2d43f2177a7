#include "table/watcher.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "base/clock.h"
#include "base/error.h"
#include "base/stop.h"

namespace serac {
namespace {

constexpr double kListEverySeconds = 30;
constexpr double kListUntriedEverySeconds = 5;
constexpr double kLongestRenameSeconds = 10;

}  // namespace

std::optional<Events> Watcher::read_events() {
  if (events_refused_) return std::nullopt;
  try {
    return catalog_.read_events(event_id_);
  } catch (const Error& error) {
    if (error.fault() != Fault::kDenied || !listed_at_seconds_) throw;
    observer_.warned(cat("the catalog is polled, since it refuses its events: {}", error.what()));
    events_refused_ = true;
    return std::nullopt;
  }
}

Watcher::Changes Watcher::poll() {
  const std::int64_t start_ms = now_ms();
  // The stream's end is taken before a listing, so that nothing falls between them.
  std::optional<Events> events;
  if (listed_at_seconds_) {
    events = read_events();
  } else {
    failure_of([&] { events = read_events(); });
  }
  const bool moved = events && event_id_ && events->last_id != *event_id_;
  if (moved) trust_ = Trust::kBelieved;
  const bool must_list = !events || event_id_.value_or(0) == 0 || trust_ == Trust::kDisbelieved ||
                         events->has_gap || !events->namespaces.empty();

  Changes changes;
  bool unexplained = false;
  if (must_list || !listed_at_seconds_) {
    unexplained = listed_at_seconds_ && !moved;
    changes = list_all();
    if (twins_since_seconds_.empty()) changes.complete_to_ms = start_ms;
  } else if (events) {
    unexplained = !moved;
    const std::optional<std::vector<TableId>> doubtful = reconcile();
    if (doubtful) events->tables.append_range(*doubtful);
    changes = look_at(events->tables);
    if (doubtful) changes.complete_to_ms = listing_began_ms_;
    if (trust_ == Trust::kBelieved) changes.complete_to_ms = start_ms;
  }
  if (unexplained && !(changes.changed.empty() && changes.gone.empty())) trust_ = Trust::kDisbelieved;
  if (events) event_id_ = events->last_id;
  return changes;
}

std::optional<std::string> Watcher::location_of(const TableId& id) const {
  try {
    return catalog_.metadata_location(id);
  } catch (const Error& error) {
    if (error.fault() == Fault::kRefused) return std::nullopt;
    if (error.fault() == Fault::kTransient || error.fault() == Fault::kStopped) throw;
    return cat("unknown at {}", now_ms());
  }
}

std::optional<std::vector<TableId>> Watcher::reconcile() {
  const double interval = trust_ == Trust::kBelieved ? kListEverySeconds : kListUntriedEverySeconds;
  if (!listing_.valid() && steady_seconds() - listed_at_seconds_.value_or(0) > interval) {
    listing_began_ms_ = now_ms();
    listing_ = std::async(std::launch::async, [this, stop = current_stop_token()] {
      const StopScope stoppable(stop);
      return selection_.neighbours(catalog_);
    });
  }
  if (!listing_.valid() || listing_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) {
    return std::nullopt;
  }
  std::map<TableId, std::string> unlisted = locations_;
  std::vector<TableId> doubtful;
  for (Selected& table : listing_.get()) {
    if (table.kind == ObjectKind::kOther) continue;
    const auto known = unlisted.extract(table.id);
    if (known.empty() || known.mapped() != table.metadata_location) doubtful.push_back(std::move(table.id));
  }
  doubtful.append_range(unlisted | std::views::keys);
  listed_at_seconds_ = steady_seconds();
  return doubtful;
}

// Glue renames in two steps, between which a table has both names.
void Watcher::hold_back_twins(std::vector<Selected>& tables) {
  std::map<TableId, double> held;
  for (const Selected& table : tables) {
    if (locations_.empty() || locations_.contains(table.id)) continue;
    const bool is_twin = std::ranges::any_of(tables, [&](const Selected& other) {
      return other.metadata_location == table.metadata_location && locations_.contains(other.id);
    });
    const double since = twins_since_seconds_.try_emplace(table.id, steady_seconds()).first->second;
    if (is_twin && steady_seconds() - since < kLongestRenameSeconds) held[table.id] = since;
  }
  twins_since_seconds_ = std::move(held);
  std::erase_if(tables, [&](const Selected& table) { return twins_since_seconds_.contains(table.id); });
}

Watcher::Changes Watcher::list_all() {
  std::vector<Selected> tables =
      listed_at_seconds_ ? selection_.neighbours(catalog_) : selection_.list(catalog_, observer_);
  if (tables.empty() && !locations_.empty()) catalog_.check_exists();
  std::erase_if(tables, [&](const Selected& table) {
    return table.kind == ObjectKind::kOther ||
           (!locations_.contains(table.id) && !selection_.covers(table.id));
  });
  std::vector<Selected*> unlocated;
  for (Selected& table : tables) {
    if (table.metadata_location.empty()) unlocated.push_back(&table);
  }
  pool_.for_each(unlocated.size(), [&](std::size_t index) {
    unlocated[index]->metadata_location = location_of(unlocated[index]->id).value_or("");
  });

  hold_back_twins(tables);

  Changes changes;
  std::map<TableId, std::string> locations;
  for (Selected& table : tables) {
    if (table.metadata_location.empty()) continue;
    const auto known = locations_.extract(table.id);
    if (known.empty() || known.mapped() != table.metadata_location) changes.changed.push_back(table.id);
    locations.emplace_hint(locations.end(), std::move(table.id), std::move(table.metadata_location));
  }
  changes.gone = locations_ | std::views::keys | std::ranges::to<std::vector>();
  locations_ = std::move(locations);
  listed_at_seconds_ = steady_seconds();
  return changes;
}

Watcher::Changes Watcher::look_at(std::vector<TableId> tables) {
  std::erase_if(tables, [&](const TableId& id) { return !selection_.covers(id); });
  std::ranges::sort(tables);
  tables.erase(std::ranges::unique(tables).begin(), tables.end());
  std::vector<std::optional<std::string>> locations(tables.size());
  pool_.for_each(tables.size(), [&](std::size_t index) { locations[index] = location_of(tables[index]); });

  Changes changes;
  for (const auto& [id, location] : std::views::zip(tables, locations)) {
    if (!location) {
      if (locations_.erase(id) > 0) changes.gone.push_back(id);
    } else if (std::exchange(locations_[id], *location) != *location) {
      changes.changed.push_back(id);
    }
  }
  return changes;
}

}  // namespace serac
