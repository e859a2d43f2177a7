#include "replicate/record.h"

#include <algorithm>

#include "base/error.h"
#include "iceberg/metadata.h"
#include "storage/path.h"

namespace serac {

std::optional<ReplicaRecord> ReplicaRecord::read(const Json& metadata) {
  const auto text = [&](std::string_view name) {
    return metadata["properties"][cat("{}{}", kRecordPrefix, name)].text();
  };
  if (text("digest").empty()) return std::nullopt;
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
      .digest = text("digest"),
      .retention = {parse_integer(text("retain-ms")).value_or(0),
                    parse_integer(text("grace-ms")).value_or(Retention{}.grace_ms)}};
}

bool ReplicaRecord::is_current(const ReplicaRecord& wanted) const {
  const auto facts = [](const ReplicaRecord& one) {
    return std::tuple(one.source_catalog, one.source_table, canonical_path(one.source_metadata_location),
                      one.source_digest, one.snapshots, one.settings, one.placement, one.owner,
                      one.retention.retain_ms);
  };
  return facts(*this) == facts(wanted);
}

void ReplicaRecord::write(Json& metadata) const {
  Json properties = Json::object();
  for (const auto& [key, value] : metadata["properties"].members()) {
    if (!key.starts_with(kRecordPrefix)) properties.set(key, value);
  }
  const auto set = [&](std::string_view name, const std::string& value) {
    if (!value.empty()) properties.set(cat("{}{}", kRecordPrefix, name), value);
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
  set("files-folder", files_folder);
  set("own-spellings", own_spellings ? "true" : "");
  if (retention.retain_ms > 0) set("retain-ms", std::to_string(retention.retain_ms));
  if (retention.grace_ms != Retention{}.grace_ms) set("grace-ms", std::to_string(retention.grace_ms));
  set("digest", state_digest(metadata));
  metadata.set("properties", std::move(properties));
}

}  // namespace serac
