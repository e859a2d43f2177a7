#include "replicate/record.h"

#include <algorithm>

#include "base/error.h"
#include "base/hash.h"
#include "iceberg/metadata.h"
#include "iceberg/schema.h"
#include "storage/path.h"

namespace serac {
namespace {

constexpr std::size_t kShortFingerprint = 16;

void describe_view(const Json& metadata, Strings& facts) {
  facts.push_back(cat("version {}", metadata["current-version-id"].text()));
  for (const Json& version : metadata["versions"].items()) {
    if (version["version-id"] == metadata["current-version-id"])
      facts.push_back(version["timestamp-ms"].text());
  }
}

void describe_table(const Json& metadata, Strings& facts) {
  const auto id_of = [](const Json& holder, std::string_view key) {
    return holder.optional_integer(key).value_or(0);
  };
  facts.push_back(cat("defaults {} {} {}", id_of(metadata, "current-schema-id"),
                      id_of(metadata, "default-spec-id"), id_of(metadata, "default-sort-order-id")));
  facts.push_back(
      cat("counters {} {}", id_of(metadata, "last-sequence-number"), id_of(metadata, "next-row-id")));
  for (const Json& schema : schemas_of(metadata)) {
    facts.push_back(cat("schema {} {}", id_of(schema, "schema-id"),
                        type_name(Json::object({{"fields", comparable_fields(schema)}}))));
    for (const auto& [id, name] : column_names(schema))
      facts.push_back(cat("schema {} {} {}", id_of(schema, "schema-id"), id, name));
  }
  const auto describe = [&](const Json& definition, std::string_view id_key) {
    for (const Json& field : definition["fields"].items()) {
      facts.push_back(cat("{} {} {} {} {}{}", id_key, id_of(definition, id_key), field["source-id"].text(),
                          field["transform"].text(), field["name"].text(), field["direction"].text()));
    }
  };
  for (const Json& spec : partition_specs_of(metadata)) {
    facts.push_back(cat("spec {}", id_of(spec, "spec-id")));
    describe(spec, "spec-id");
  }
  for (const Json& order : metadata["sort-orders"].items()) describe(order, "order-id");
  const TableMetadata table(metadata);
  for (const Snapshot& snapshot : table.snapshots) {
    facts.push_back(cat("snapshot {} {}", snapshot.id, snapshot.manifest_list));
  }
  for (const auto& [name, id] : table.refs) {
    const Json& ref = metadata["refs"][name];
    facts.push_back(cat("ref {} {} {} {} {}", name, id, ref["max-ref-age-ms"].text(),
                        ref["max-snapshot-age-ms"].text(), ref["min-snapshots-to-keep"].text()));
  }
  for (const StatisticsFile& file : table.statistics) facts.push_back("statistics " + file.path);
}

}  // namespace

// Replicas store the result, so any change to it would make them all look tampered with.
std::string state_digest(const Json& metadata) {
  Strings facts{cat("table {} {} {}", uuid_of(metadata), metadata["format-version"].text(),
                    metadata["location"].text())};
  for (const auto& [key, value] : metadata["properties"].members()) {
    if (!key.starts_with(kRecordPrefix)) facts.push_back(cat("property {}={}", key, value.text()));
  }
  if (metadata.has("view-uuid")) {
    describe_view(metadata, facts);
  } else {
    describe_table(metadata, facts);
  }
  std::ranges::sort(facts);
  return fingerprint(join(facts, "\n"));
}

std::string catalog_fingerprint(const Catalog& catalog) {
  return fingerprint(catalog.identity(), kShortFingerprint);
}

std::string owner_fingerprint(const Catalog& catalog, const TableId& id) {
  return fingerprint(cat("{}\n{}", catalog.identity(), id.to_string()), kShortFingerprint);
}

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
