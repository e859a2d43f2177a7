#include "replicate/record.h"

#include <algorithm>

#include "base/error.h"
#include "iceberg/metadata.h"
#include "storage/path.h"

namespace serac {

std::optional<ReplicaRecord> ReplicaRecord::read(const Json& metadata) {
  const auto text = [&](std::string_view name) {
    return metadata["properties"][format("{}{}", kRecordPrefix, name)].text();
  };
  if (text("digest").empty()) return std::nullopt;
  Strings link = split(text("history"), ' ');
  link.resize(3);
  const std::optional<std::int64_t> grace_ms = parse_integer(text("grace-ms"));
  return ReplicaRecord{
      .source_catalog = text("source-catalog"),
      .source_table = text("source-table"),
      .source_metadata_location = text("source-metadata-location"),
      .source_digest = text("source-digest"),
      .source_updated_ms = parse_integer(text("source-updated-ms")).value_or(0),
      .source_sequence_number = parse_integer(text("source-sequence-number")).value_or(0),
      .snapshots = text("snapshots") == "latest" ? SnapshotChoice::kLatest : SnapshotChoice::kAll,
      .settings = text("settings"),
      .placement = text("placement"),
      .owner = text("owner"),
      .files_folder = text("files-folder"),
      .own_spellings = text("own-spellings") == "true",
      .is_placed_by_catalog = text("placed-by-catalog") == "true",
      .has_single_slashes = text("single-slashes") == "true",
      .digest = text("digest"),
      .retention = {.retain_ms = parse_integer(text("retain-ms")).value_or(0),
                    .grace_ms = grace_ms.value_or(kDayMs),
                    .is_grace_given = grace_ms.has_value()},
      .job = text("job"),
      .history = {link[0], parse_integer(link[1]).value_or(0), parse_integer(link[2]).value_or(0)},
      .locked_until_ms = parse_integer(text("locked-until-ms")).value_or(0),
      .restored_ms = parse_integer(text("restored-ms")).value_or(0),
      .named_ms = parse_integer(text("named-ms")).value_or(0)};
}

bool ReplicaRecord::is_current(const ReplicaRecord& wanted) const {
  const auto facts = [](const ReplicaRecord& one) {
    return std::tuple(one.source_catalog, one.source_table, canonical_path(one.source_metadata_location),
                      one.source_digest, one.snapshots, one.settings, one.placement, one.owner,
                      one.retention.retain_ms);
  };
  // What version 0.1 did not record is no reason for a commit.
  const bool has_grace = retention.grace_ms >= wanted.retention.grace_ms ||
                         (!retention.is_grace_given && !wanted.retention.is_grace_given);
  return facts(*this) == facts(wanted) && has_grace && locked_until_ms >= wanted.locked_until_ms;
}

void ReplicaRecord::write(Json& metadata) const { write(metadata, state_digest(metadata)); }

void ReplicaRecord::write(Json& metadata, const std::string& its_digest) const {
  Json properties = Json::object();
  for (const auto& [key, value] : metadata["properties"].members()) {
    if (!key.starts_with(kRecordPrefix) || key == kCatalogProperties) properties.set(key, value);
  }
  const auto set = [&](std::string_view name, const std::string& value) {
    if (!value.empty()) properties.set(format("{}{}", kRecordPrefix, name), value);
  };
  set("source-catalog", source_catalog);
  set("source-table", source_table);
  set("source-metadata-location", source_metadata_location);
  set("source-digest", source_digest);
  set("source-updated-ms", std::to_string(source_updated_ms));
  set("source-sequence-number", std::to_string(source_sequence_number));
  set("snapshots", snapshots == SnapshotChoice::kLatest ? "latest" : "all");
  set("settings", settings);
  set("placement", placement);
  set("owner", owner);
  set("job", job);
  if (restored_ms > 0) set("restored-ms", std::to_string(restored_ms));
  if (named_ms > 0) set("named-ms", std::to_string(named_ms));
  set("files-folder", files_folder);
  set("own-spellings", own_spellings ? "true" : "");
  set("placed-by-catalog", is_placed_by_catalog ? "true" : "");
  set("single-slashes", has_single_slashes ? "true" : "");
  if (retention.retain_ms > 0) set("retain-ms", std::to_string(retention.retain_ms));
  set("grace-ms", std::to_string(retention.grace_ms));
  if (!history.entry.empty())
    set("history", format("{} {} {}", history.entry, history.bytes_left, history.own_files));
  if (locked_until_ms > 0) set("locked-until-ms", std::to_string(locked_until_ms));
  set("digest", its_digest);
  metadata.set("properties", std::move(properties));
}

}  // namespace serac
