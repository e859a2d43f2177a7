#include "engine/look_schedule.h"

#include <algorithm>
#include <set>

#include "engine/watcher.h"
#include "storage/path.h"

namespace serac {
namespace {

constexpr double kQuietLooksPerSecond = 30;
constexpr double kLongestTurnSeconds = 60;
constexpr std::int64_t kBusyMs = 2 * kMinuteMs;

}  // namespace

std::vector<Selected*> LookSchedule::choose_to_skip(std::vector<Selected>& tables,
                                                    const std::set<TableId>& urgent) const {
  // A name that has come or gone may be part of a rename, which involves other names.
  if (tables.size() != looks_.size()) return {};
  std::vector<Selected*> quiet;
  for (Selected& table : tables) {
    const auto look = looks_.find(table.id);
    if (look == looks_.end()) return {};
    const std::optional<Moment>& change = look->second.last_change;
    if (table.metadata_location.empty() && !is_unknown_location(look->second.location) &&
        (!change || change->age_ms() > kBusyMs) && !urgent.contains(table.id))
      quiet.push_back(&table);
  }
  const double per_second =
      std::max(kQuietLooksPerSecond, static_cast<double>(quiet.size()) / kLongestTurnSeconds);
  const auto due =
      static_cast<std::size_t>(per_second * std::max(static_cast<double>(last_poll_.age_ms()) / 1000, 1.0));
  std::ranges::sort(quiet, std::greater{}, [&](const Selected* table) { return looks_.at(table->id).time; });
  quiet.resize(quiet.size() - std::min(due, quiet.size()));
  return quiet;
}

double LookSchedule::round_seconds(std::size_t tables) {
  return std::min(static_cast<double>(tables) / kQuietLooksPerSecond, kLongestTurnSeconds);
}

bool LookSchedule::has_skipped(const TableId& id) const {
  const auto look = looks_.find(id);
  return look != looks_.end() && look->second.time < last_poll_;
}

bool LookSchedule::has_changed_folder(const Selected& table) const {
  const std::string& before = looks_.at(table.id).location;
  return !is_unknown_location(before) && !is_unknown_location(table.metadata_location) &&
         parent_folder(before) != parent_folder(table.metadata_location);
}

Moment LookSchedule::locate(const Catalog& catalog, std::vector<Selected>& tables, ThreadPool& pool,
                            const Moment& start, const std::set<TableId>& urgent) {
  if (std::ranges::none_of(tables, &std::string::empty, &Selected::metadata_location)) {
    looks_.clear();
    return start;
  }
  std::set<Selected*> skipped(std::from_range, choose_to_skip(tables, urgent));
  const auto look_at = [&](const auto& is_due) {
    std::vector<Selected*> due;
    for (Selected& table : tables) {
      if (is_due(&table)) due.push_back(&table);
    }
    locate_tables(catalog, due, pool);
  };
  look_at([&](Selected* table) { return !skipped.contains(table); });
  // Two tables may have swapped names.
  if (!skipped.empty() && std::ranges::any_of(tables, [&](Selected& table) {
        return !skipped.contains(&table) && has_changed_folder(table);
      })) {
    look_at([&](Selected* table) { return skipped.contains(table); });
    skipped.clear();
  }

  std::map<TableId, Look> looks;
  Moment complete_to = start;
  for (Selected& table : tables) {
    const auto known = looks_.find(table.id);
    // A table that has just been created is likely to be written next.
    Look look =
        known != looks_.end() ? known->second : Look{looks_.empty() ? table.metadata_location : "", start};
    if (skipped.contains(&table)) {
      table.metadata_location = look.location;
      complete_to = std::min(complete_to, look.time);
    } else {
      look = {table.metadata_location, start,
              table.metadata_location != look.location ? start : look.last_change};
    }
    looks.emplace_hint(looks.end(), table.id, std::move(look));
  }
  looks_ = std::move(looks);
  last_poll_ = start;
  return complete_to;
}

}  // namespace serac
