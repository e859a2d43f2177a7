#include "replicate/retention.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "base/clock.h"
#include "base/error.h"
#include "iceberg/metadata.h"
#include "iceberg/schema.h"

namespace serac {
namespace {

using Ids = std::set<std::int64_t>;

// The replica's log up to where the source's begins, and then the source's.
std::vector<Json> joined_log(const Json& source, const Json& replica) {
  const std::vector<Json>& recent = source["snapshot-log"].items();
  std::vector<Json> log = replica["snapshot-log"].items();
  std::erase_if(log, [&](const Json& entry) {
    return !recent.empty() && (entry == recent.front() ||
                               entry.integer("timestamp-ms") >= recent.front().integer("timestamp-ms"));
  });
  log.append_range(recent);
  return log;
}

Ids ids_to_keep(const Json& source, const Json& replica, std::int64_t retain_ms) {
  if (retain_ms == 0) return {};
  std::map<std::int64_t, std::int64_t> current_until;
  const std::vector<Json> log = joined_log(source, replica);
  for (std::size_t i = 1; i < log.size(); ++i)
    current_until[log[i - 1].integer("snapshot-id")] = log[i].integer("timestamp-ms");
  const Ids present = snapshot_ids(source);
  Ids kept;
  for (const Json& snapshot : replica["snapshots"].items()) {
    const std::int64_t id = snapshot.integer("snapshot-id");
    if (!present.contains(id) &&
        std::max(current_until[id], snapshot.integer("timestamp-ms")) > now_ms() - retain_ms)
      kept.insert(id);
  }
  return kept;
}

void keep_definitions(Json& next, const Json& replica, std::string_view list, std::string_view id_key) {
  if (!next.has(list)) return;
  std::vector<Json>& items = next.edit(list).items();
  for (const Json& old : replica[list].items()) {
    const auto twin = std::ranges::find(items, old[id_key], [&](const Json& item) { return item[id_key]; });
    if (twin == items.end()) {
      items.push_back(old);
    } else if (comparable_fields(*twin) != comparable_fields(old)) {
      fail(Fault::kRefused,
           "the source has given {} {} to something else, and the snapshots that the replica retains need "
           "the old one; run once with `retain: 0s` to let them go",
           id_key, old[id_key].text());
    }
  }
}

}  // namespace

void keep_expired_snapshots(Json& next, const Json& replica, std::int64_t retain_ms) {
  const Ids kept = ids_to_keep(next, replica, retain_ms);
  if (kept.empty()) return;
  std::vector<Json> log = joined_log(next, replica);
  for (const std::string_view list :
       {std::string_view("snapshots"), kStatisticsLists[0], kStatisticsLists[1]}) {
    std::vector<Json> items = replica[list].items();
    std::erase_if(items, [&](const Json& item) { return !kept.contains(item.integer("snapshot-id")); });
    if (items.empty()) continue;
    items.append_range(next[list].items());
    next.set(list, Json::array(std::move(items)));
  }
  keep_definitions(next, replica, "schemas", "schema-id");
  keep_definitions(next, replica, "partition-specs", "spec-id");
  keep_definitions(next, replica, "sort-orders", "order-id");

  // An entry from before a gap would claim that its snapshot was current throughout the gap.
  const Ids present = snapshot_ids(next);
  const auto is_gone = [&](const Json& entry) { return !present.contains(entry.integer("snapshot-id")); };
  log.erase(log.begin(), std::ranges::find_if(log | std::views::reverse, is_gone).base());
  next.set("snapshot-log", Json::array(std::move(log)));
}

Retention retention_in_force(Retention wanted, const std::string& job, const ReplicaRecord& record,
                             bool confirmed) {
  if (confirmed) return wanted;
  const bool is_own = job == record.job;
  if (!is_own || !wanted.is_retain_given)
    wanted.retain_ms = std::max(wanted.retain_ms, record.retention.retain_ms);
  if (!is_own || !wanted.is_grace_given)
    wanted.grace_ms = std::max(wanted.grace_ms, record.retention.grace_ms);
  return wanted;
}

bool has_snapshots_past_retention(const Json& source, const Json& replica, std::int64_t retain_ms) {
  Ids allowed = snapshot_ids(source);
  allowed.merge(ids_to_keep(source, replica, retain_ms));
  return !std::ranges::includes(allowed, snapshot_ids(replica));
}

}  // namespace serac
