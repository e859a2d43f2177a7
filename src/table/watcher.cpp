#include "table/watcher.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "base/clock.h"
#include "base/error.h"

namespace serac {
namespace {

constexpr double kListEverySeconds = 30;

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
  // The stream's end is taken before a listing, so that nothing falls between them.
  std::optional<Events> events;
  if (listed_at_seconds_) {
    events = read_events();
  } else {
    failure_of([&] { events = read_events(); });
  }
  const bool moved = events && event_id_ && events->last_id != *event_id_;
  const bool must_list =
      !events || !event_id_ || !events_work_ || events->has_gap || !events->namespaces.empty();
  const bool is_due = !listed_at_seconds_ || steady_seconds() - *listed_at_seconds_ > kListEverySeconds;

  Changes changes;
  if (must_list || is_due) {
    const bool is_first = !listed_at_seconds_;
    changes = list_all();
    // A stream is believed once it has moved, and no longer when a change comes without an event.
    if (!is_first && !moved && !(changes.changed.empty() && changes.gone.empty())) events_work_ = false;
  } else if (events) {
    changes = look_at(events->tables);
  }
  events_work_ |= moved;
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
