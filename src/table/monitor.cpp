#include "table/monitor.h"

#include <set>

#include "base/error.h"
#include "base/stop.h"
#include "table/watcher.h"

namespace serac {

void run_monitor(const Monitor& monitor, std::int64_t since_ms, Observer& observer,
                 const std::function<void(const TableId&, const Json&)>& take) {
  const std::unique_ptr<const Catalog> catalog = connect(monitor.source);
  const Selection selection{monitor.include, monitor.exclude};
  ThreadPool pool(8);
  Watcher watcher(*catalog, selection, pool, observer);
  std::map<TableId, std::set<std::int64_t>> seen;
  std::set<TableId> unread;

  const auto read = [&](const TableId& id) {
    const std::optional<CatalogEntry> entry = catalog->load(id);
    if (!entry) return;
    std::set<std::int64_t> present;
    for (const Json& snapshot : entry->metadata["snapshots"].items()) {
      if (snapshot.integer("timestamp-ms") < since_ms) continue;
      present.insert(snapshot.integer("snapshot-id"));
      if (!seen[id].contains(snapshot.integer("snapshot-id"))) take(id, snapshot);
    }
    seen[id] = std::move(present);
  };
  for (;; sleep_seconds(static_cast<double>(monitor.poll_ms) / 1000)) {
    const std::int64_t start_ms = now_ms();
    std::optional<std::string> error = failure_of([&] {
      const Watcher::Changes changes = watcher.poll();
      unread.insert_range(changes.changed);
      for (const TableId& id : changes.gone) seen.erase(id);
    });
    std::erase_if(unread, [&](const TableId& id) {
      const auto failure = failure_of([&] { read(id); });
      if (failure) error = cat("{}: {}", id.to_string(), *failure);
      return !failure;
    });
    observer.polled(start_ms, error.value_or(""));
  }
}

}  // namespace serac
