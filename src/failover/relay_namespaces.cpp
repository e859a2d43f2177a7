#include <ranges>

#include "base/deadline.h"
#include "failover/relay.h"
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

}  // namespace

void Relay::align_namespaces() {
  const auto one_at_a_time = lock_unless_stopped(aligning_);
  std::map<Namespace, Properties> known = tally_.progress().namespaces;
  // One that the secondary will not have is no reason to hold the tables up.
  const auto attempt = [&](const Namespace& space, const std::function<void()>& change) {
    ledger_.confirm_epoch_at(record_.secondary(), record_.epoch);
    try {
      change();
    } catch (const Error& error) {
      if (error.fault() != Fault::kRefused && error.fault() != Fault::kFailed) throw;
      route_.observer.warned(
          cat("namespace {} differs in the secondary: {}", namespace_name(space), error.what()));
    }
  };
  for (const Namespace& space : selection_.namespaces(route_.source)) {
    std::optional<Properties> properties = route_.source.load_namespace(space);
    if (!properties) continue;
    properties->erase("location");
    const auto before = known.extract(space);
    if (!before.empty() && before.mapped() == *properties) continue;
    attempt(space, [&] {
      create_missing_namespaces(route_.source, route_.target, space);
      const PropertyChanges changes =
          changes_between(before.empty() ? Properties{} : before.mapped(), *properties);
      const Properties present = route_.target.load_namespace(space).value_or(Properties{});
      if (with_changes(present, changes) != present) route_.target.update_namespace(space, changes);
    });
    tally_.set_namespace(space, properties);
  }
  if (!tally_.behind(true).empty()) return;
  for (const Namespace& space : known | std::views::keys | std::views::reverse) {
    route_.source.check_exists();
    attempt(space, [&] {
      if (route_.target.load_namespace(space) && route_.target.list(space).empty() &&
          route_.target.list_namespaces(space).empty())
        route_.target.drop_namespace(space);
    });
    tally_.set_namespace(space, std::nullopt);
  }
}

}  // namespace serac
