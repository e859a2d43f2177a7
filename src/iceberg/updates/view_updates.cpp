#include "iceberg/updates/view_updates.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "base/error.h"
#include "base/hash.h"
#include "base/text.h"
#include "iceberg/updates/definitions.h"

namespace serac {
namespace {

constexpr std::int64_t kUsualVersionsKept = 10;

std::set<std::string> dialects_of(const Json& version) {
  std::set<std::string> dialects;
  for (const Json& representation : version["representations"].items()) {
    const std::string dialect = to_lower(representation["dialect"].text());
    if (!dialect.empty() && !dialects.insert(dialect).second)
      fail(Fault::kUsage, "Invalid view version: Cannot add multiple queries for dialect {}", dialect);
  }
  return dialects;
}

void refuse_lost_dialects(const Json& metadata, const Json& before, const Json& after) {
  if (to_lower(metadata["properties"]["replace.drop-dialect.allowed"].text()) == "true") return;
  if (!std::ranges::includes(dialects_of(after), dialects_of(before)))
    fail(Fault::kUsage,
         "Cannot replace view due to loss of view dialects (replace.drop-dialect.allowed=false)");
}

void expire_versions(Json& metadata) {
  const std::int64_t most = parse_integer(metadata["properties"]["version.history.num-entries"].text())
                                .value_or(kUsualVersionsKept);
  if (most < 1) fail(Fault::kUsage, "version.history.num-entries must be positive but was {}", most);
  const Json current = metadata["current-version-id"];
  std::vector<Json>& versions = metadata.edit("versions").items();
  while (std::ssize(versions) > most) {
    const auto oldest = versions.begin() + (versions.front()["version-id"] == current ? 1 : 0);
    const Json id = (*oldest)["version-id"];
    versions.erase(oldest);
    std::vector<Json>& log = metadata.edit("version-log").items();
    const auto names_it = [&](const Json& entry) { return entry["version-id"] == id; };
    log.erase(log.begin(), std::ranges::find_if(log | std::views::reverse, names_it).base());
  }
}

}  // namespace

Json apply_view_updates(const Json& base, const Json& updates, std::int64_t time_ms) {
  Json metadata = base;
  Definitions schemas(metadata, Definitions::kSchemas);
  Definitions versions(metadata, Definitions::kVersions);
  const Json before = base.has("current-version-id") ? versions.current() : Json();
  bool is_new_version = false;
  for (const Json& update : updates.items()) {
    const std::string& action = update.string("action");
    if (action == "add-schema") {
      schemas.add(update["schema"]);
    } else if (action == "add-view-version") {
      Json version = update["view-version"];
      dialects_of(version);
      version.set("schema-id", schemas.get(version.integer("schema-id")).integer("schema-id"));
      is_new_version = versions.add(std::move(version));
    } else if (action == "set-current-view-version") {
      versions.choose(update.integer("view-version-id"));
    } else if (action == "upgrade-format-version") {
      if (update.integer("format-version") != 1) fail(Fault::kUsage, "views have format version 1 alone");
    } else if (!apply_common_update(metadata, update)) {
      fail(Fault::kUsage, "a view has no update called '{}'", action);
    }
  }
  if (const Json after = versions.current(); after["version-id"] != before["version-id"]) {
    refuse_lost_dialects(metadata, before, after);
    metadata.edit("version-log")
        .push_back(Json::object({{"timestamp-ms", is_new_version ? after.integer("timestamp-ms") : time_ms},
                                 {"version-id", after["version-id"]}}));
  }
  expire_versions(metadata);
  return metadata;
}

Json new_view(const Json& request, const std::string& location, std::int64_t time_ms) {
  Json version = request["view-version"];
  version.set("schema-id", -1);
  return apply_view_updates(
      Json::object({{"view-uuid", random_uuid()}, {"format-version", 1}, {"properties", Json::object()}}),
      Json::array({Json::object({{"action", "set-location"}, {"location", location}}),
                   Json::object({{"action", "set-properties"}, {"updates", request["properties"]}}),
                   Json::object({{"action", "add-schema"}, {"schema", request["schema"]}}),
                   Json::object({{"action", "add-view-version"}, {"view-version", version}}),
                   Json::object({{"action", "set-current-view-version"}, {"view-version-id", -1}})}),
      time_ms);
}

}  // namespace serac
