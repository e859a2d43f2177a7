#include "endpoint/unconfirmed.h"

namespace serac {
namespace {

constexpr double kShownSeconds = 10;

struct Shown {
  CatalogEntry entry;
  const Site* primary = nullptr;
  double until_seconds = 0;
};

using Tables = std::map<std::pair<std::string, TableId>, Shown>;

void with_tables(const std::function<void(Tables&)>& use) {
  static std::mutex mutex;
  static Tables tables;
  const std::scoped_lock lock(mutex);
  std::erase_if(tables, [](const auto& pair) { return pair.second.until_seconds < steady_seconds(); });
  use(tables);
}

}  // namespace

void note_unconfirmed(const Exchange& exchange, const Site& primary, const TableId& id,
                      const CatalogEntry& before) {
  with_tables([&](Tables& tables) {
    Shown& shown = tables.try_emplace({exchange.group.config().name, id}, before, &primary).first->second;
    if (shown.primary != &primary) shown = {before, &primary};
    shown.until_seconds = steady_seconds() + kShownSeconds;
  });
}

void forget_unconfirmed(const Exchange& exchange, const TableId& id) {
  with_tables([&](Tables& tables) { tables.erase({exchange.group.config().name, id}); });
}

std::optional<CatalogEntry> state_before_unconfirmed(const Exchange& exchange, const Site& primary) {
  if (!exchange.request.client.starts_with("Apache Iceberg")) return std::nullopt;
  std::optional<CatalogEntry> before;
  with_tables([&](const Tables& tables) {
    const auto found = tables.find({exchange.group.config().name, exchange.id});
    if (found != tables.end() && found->second.primary == &primary) before = found->second.entry;
  });
  return before;
}

}  // namespace serac
