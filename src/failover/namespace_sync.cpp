#include "failover/namespace_sync.h"

#include <algorithm>
#include <ranges>

#include "table/namespaces.h"

namespace serac {
namespace {

// What only the secondary's namespace ever had, such as its owner, stays.
PropertyChanges changes_between(const Properties& before, const Properties& after) {
  PropertyChanges changes;
  for (const std::string& key : before | std::views::keys) changes[key] = std::nullopt;
  for (const auto& [key, value] : after) {
    changes[key] = value;
    if (before.contains(key) && before.at(key) == value) changes.erase(key);
  }
  return changes;
}

// Empty for one that lies outside the site.
std::string location_in_target(const ReplicaSettings& settings, const std::string& location) {
  std::vector<PathRule> rules = settings.mappings;
  rules.push_back({settings.source_warehouse, settings.target_warehouse});
  std::ranges::stable_sort(rules, std::greater{},
                           [](const PathRule& rule) { return canonical_path(rule.from).size(); });
  const std::string place = location.empty() ? "" : canonical_path(location);
  for (const PathRule& rule : rules) {
    if (const auto rest = path_below(canonical_path(rule.from), place); rest && !place.empty())
      return format("{}{}", rule.to, *rest);
  }
  return "";
}

}  // namespace

void sync_namespaces(const Route& route, const Selection& selection, ProgressTracker& tracker,
                     const std::function<void()>& before_write) {
  std::map<Namespace, Properties> known = tracker.progress().namespaces;
  // One that the secondary will not have is no reason to hold the tables up.
  const auto attempt = [&](const Namespace& space, const std::function<void()>& change) {
    before_write();
    try {
      change();
    } catch (const Error& error) {
      if (error.fault() != Fault::kRefused && error.fault() != Fault::kFailed) throw;
      route.observer.warned(
          format("namespace {} differs in the secondary: {}", namespace_name(space), error.what()));
    }
  };
  for (const Namespace& space : selection.namespaces(route.source)) {
    std::optional<Properties> properties = route.source.load_namespace(space);
    if (!properties) continue;
    const std::string location =
        location_in_target(route.settings, find_property(*properties, {"location"}).value_or(""));
    properties->erase("location");
    if (!location.empty()) (*properties)["location"] = location;
    const auto before = known.extract(space);
    if (!before.empty() && before.mapped() == *properties) continue;
    attempt(space, [&] {
      create_missing_namespaces(route.source, route.target, space);
      PropertyChanges changes = changes_between(before.empty() ? Properties{} : before.mapped(), *properties);
      const Properties present = route.target.load_namespace(space).value_or(Properties{});
      // A catalog that gives its namespaces a location knows best, and a Hadoop one keeps none.
      if ((present.contains("location") && (before.empty() || !before.mapped().contains("location"))) ||
          route.target.fixed_location({space, "table"}))
        changes.erase("location");
      if (with_changes(present, changes) != present) route.target.update_namespace(space, changes);
    });
    tracker.set_namespace(space, properties);
  }
  if (!tracker.behind(true).empty()) return;
  for (const Namespace& space : known | std::views::keys | std::views::reverse) {
    route.source.check_exists();
    attempt(space, [&] {
      if (route.target.load_namespace(space) && route.target.list(space).empty() &&
          route.target.list_namespaces(space).empty())
        route.target.drop_namespace(space);
    });
    tracker.set_namespace(space, std::nullopt);
  }
}

}  // namespace serac
