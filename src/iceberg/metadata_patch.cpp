#include "iceberg/metadata_patch.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "base/error.h"
#include "base/text.h"
#include "iceberg/metadata.h"

namespace serac {
namespace {

// The member that identifies an item of that list. Empty if it is no such list.
std::string_view item_key_of(std::string_view list) {
  static const std::map<std::string_view, std::string_view> keys{
      {"snapshots", "snapshot-id"},      {"schemas", "schema-id"},
      {"partition-specs", "spec-id"},    {"sort-orders", "order-id"},
      {"statistics", "statistics-path"}, {"partition-statistics", "statistics-path"},
      {"versions", "version-id"}};
  const auto found = keys.find(list);
  return found == keys.end() ? "" : found->second;
}

bool is_same_item(const Json& one, const Json& other) {
  if (!one.has("manifest-list")) return one == other;
  // Nothing else of a snapshot changes, though servers word it differently.
  return one["manifest-list"] == other["manifest-list"] &&
         one["parent-snapshot-id"] == other["parent-snapshot-id"];
}

Json list_patch(const Json& before, const Json& after, std::string_view key) {
  std::map<std::string, const Json*> gone;
  for (const Json& item : before.items()) gone[item[key].text()] = &item;
  Json patch = Json::object();
  for (const Json& item : after.items()) {
    const auto twin = gone.extract(item[key].text());
    if (twin.empty() || !is_same_item(item, *twin.mapped()))
      patch.edit(twin.empty() ? "add" : "replace").push_back(item);
  }
  if (!gone.empty()) patch.set("remove", Strings(std::from_range, gone | std::views::keys));
  return patch;
}

void apply_list_patch(std::vector<Json>& items, const Json& patch, std::string_view key) {
  const std::set<std::string> gone(std::from_range, patch["remove"].strings());
  if (!gone.empty()) std::erase_if(items, [&](const Json& item) { return gone.contains(item[key].text()); });
  for (const Json& item : patch["replace"].items()) {
    const auto twin =
        std::ranges::find(items, item[key], [&](const Json& one) -> const Json& { return one[key]; });
    (twin == items.end() ? items.emplace_back() : *twin) = item;
  }
  items.append_range(patch["add"].items());
}

Json members_patch(const Json& before, const Json& after) {
  Json patch = Json::object();
  for (const auto& [key, value] : after.members()) {
    if (before[key] != value) patch.edit("set").set(key, value);
  }
  for (const std::string& key : before.members() | std::views::keys) {
    if (!after.has(key)) patch.edit("remove").push_back(key);
  }
  return patch;
}

void apply_members_patch(Json& object, const Json& patch) {
  for (const std::string& key : patch["remove"].strings()) object.erase(key);
  for (const auto& [key, value] : patch["set"].members()) object.set(key, value);
}

// It does not read the log of `before`, which a REST server stamps with times of its own.
Json snapshot_log_patch(const Json& before, std::int64_t before_ms, const Json& after) {
  const std::set<std::int64_t> had = snapshot_ids(before);
  const std::set<std::int64_t> has = snapshot_ids(after);
  const std::vector<Json>& log = after["snapshot-log"].items();
  const auto first_new = std::ranges::find_if(log, [&](const Json& entry) {
    const std::int64_t id = entry.integer("snapshot-id");
    return entry.integer("timestamp-ms") > before_ms || (has.contains(id) && !had.contains(id));
  });
  return Json::object({{"keep", first_new - log.begin()}, {"add", Json::array({first_new, log.end()})}});
}

void apply_snapshot_log_patch(Json& metadata, const Json& patch) {
  std::vector<Json>& log = metadata.edit("snapshot-log").items();
  const std::int64_t keep = patch.integer("keep");
  if (keep < 0) fail(Fault::kDamaged, "a patch keeps {} entries of the snapshot log", keep);
  if (std::ssize(log) > keep) {
    const std::set<std::int64_t> ids = snapshot_ids(metadata);
    std::erase_if(log, [&](const Json& entry) { return !ids.contains(entry.integer("snapshot-id")); });
    log.erase(log.begin(), log.end() - std::min(keep, std::ssize(log)));
  }
  log.append_range(patch["add"].items());
}

}  // namespace

Json metadata_patch(const Json& before, std::int64_t before_ms, const Json& after) {
  Json patch = Json::object();
  for (const auto& [key, value] : after.members()) {
    if (key == "metadata-log") continue;
    patch.edit("keys").push_back(key);
    if (key == "snapshot-log" && value.is_array()) {
      patch.set("log", snapshot_log_patch(before, before_ms, after));
    } else if (!item_key_of(key).empty() && value.is_array()) {
      patch.edit("lists").set(key, list_patch(before[key], value, item_key_of(key)));
    } else if (key == "properties" && value.is_object()) {
      patch.set("properties", members_patch(before[key], value));
    } else if ((!value.is_array() && !value.is_object()) || key == "refs" || before[key] != value) {
      patch.edit("set").set(key, value);
    }
  }
  return patch;
}

void apply_metadata_patch(Json& metadata, const Json& patch) {
  const Strings keys = patch["keys"].strings();
  for (const std::string& key : metadata.members() | std::views::keys | std::ranges::to<Strings>()) {
    if (!std::ranges::contains(keys, key)) metadata.erase(key);
  }
  for (const auto& [key, value] : patch["set"].members()) metadata.set(key, value);
  for (const auto& [key, changes] : patch["lists"].members())
    apply_list_patch(metadata.edit(key).items(), changes, item_key_of(key));
  if (patch.has("properties")) apply_members_patch(metadata.edit("properties"), patch["properties"]);
  if (patch.has("log")) apply_snapshot_log_patch(metadata, patch["log"]);
}

}  // namespace serac
