#include "iceberg/metadata_edits.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "base/clock.h"
#include "iceberg/metadata.h"

namespace serac {
namespace {

template <typename Predicate>
void erase_items(Json& metadata, std::string_view list, const Predicate& unwanted) {
  if (metadata.has(list)) std::erase_if(metadata.edit(list).items(), unwanted);
}

}  // namespace

void keep_only_current_snapshot(Json& metadata) {
  std::set<std::int64_t> others;
  for (const char* list : {"snapshots", "snapshot-log"}) {
    for (const Json& item : metadata[list].items()) {
      if (item["snapshot-id"] != metadata["current-snapshot-id"]) others.insert(item.integer("snapshot-id"));
    }
  }
  remove_snapshots(metadata, others);
}

void drop_stale_statistics(Json& metadata) {
  const std::set<std::int64_t> ids = snapshot_ids(metadata);
  for (const std::string_view list : kStatisticsLists) {
    erase_items(metadata, list, [&](const Json& file) { return !ids.contains(file.integer("snapshot-id")); });
  }
}

void continue_metadata_log(Json& metadata, const Json& previous, const std::string& previous_location) {
  std::vector<Json> log;
  if (previous.has("last-updated-ms") && uuid_of(previous) == uuid_of(metadata)) {
    log = previous["metadata-log"].items();
    log.push_back(
        Json::object({{"timestamp-ms", previous["last-updated-ms"]}, {"metadata-file", previous_location}}));
  }
  // Readers reject a log that runs ahead of the table.
  const std::int64_t now = metadata.integer("last-updated-ms");
  std::erase_if(log, [&](const Json& entry) { return entry.integer("timestamp-ms") > now; });

  const std::int64_t most = metadata_log_capacity(metadata);
  if (std::ssize(log) > most) log.erase(log.begin(), log.end() - most);
  metadata.set("metadata-log", Json::array(std::move(log)));
}

void set_current_snapshot(Json& metadata, std::int64_t snapshot_id, std::int64_t time_ms) {
  metadata.set("current-snapshot-id", snapshot_id);
  metadata.set("last-updated-ms", time_ms);
  metadata.edit("refs").set("main", Json::object({{"snapshot-id", snapshot_id}, {"type", "branch"}}));
  metadata.edit("snapshot-log")
      .push_back(Json::object({{"timestamp-ms", time_ms}, {"snapshot-id", snapshot_id}}));
}

std::int64_t metadata_log_capacity(const Json& metadata) {
  return std::max<std::int64_t>(
      parse_integer(metadata["properties"]["write.metadata.previous-versions-max"].text()).value_or(100), 1);
}

void remove_snapshots(Json& metadata, const std::set<std::int64_t>& ids) {
  const auto is_removed = [&](const Json& item) { return ids.contains(item.integer("snapshot-id")); };
  erase_items(metadata, "snapshots", is_removed);
  // An entry from before a gap would claim that its snapshot was current throughout the gap.
  if (metadata.has("snapshot-log")) {
    std::vector<Json>& log = metadata.edit("snapshot-log").items();
    log.erase(log.begin(), std::ranges::find_if(log | std::views::reverse, is_removed).base());
  }
  for (const auto& [name, ref] : refs_of(metadata).members()) {
    if (is_removed(ref)) remove_ref(metadata, name);
  }
  drop_stale_statistics(metadata);
}

void remove_ref(Json& metadata, const std::string& name) {
  if (metadata.has("refs")) metadata.edit("refs").erase(name);
  if (name == "main") metadata.set("current-snapshot-id", -1);
}

void make_newest(Json& metadata, std::int64_t after_ms) {
  const std::int64_t time_ms = std::max({now_ms(), after_ms + 1, last_change_ms(metadata) + 1});
  if (metadata.has("view-uuid"))
    return metadata.edit("version-log")
        .push_back(Json::object({{"timestamp-ms", time_ms}, {"version-id", metadata["current-version-id"]}}));
  metadata.set("last-updated-ms", time_ms);
  if (const std::optional<std::int64_t> id = TableMetadata(metadata).current_snapshot_id)
    set_current_snapshot(metadata, *id, time_ms);
}

}  // namespace serac
