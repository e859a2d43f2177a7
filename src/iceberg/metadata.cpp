#include "iceberg/metadata.h"

#include <algorithm>

#include "base/compression.h"
#include "base/error.h"
#include "iceberg/metadata_cache.h"

namespace serac {
namespace {

constexpr int kNewestFormat = 3;
constexpr std::size_t kLargeMetadataBytes = 2 << 20;

[[noreturn]] void refuse_encryption() {
  fail(Fault::kRefused, "the table is encrypted, and serac cannot replicate encrypted tables");
}

int supported_version(const Json& json) {
  if (json.has("view-uuid")) fail(Fault::kRefused, "this is a view, not a table");
  const std::int64_t version = json.integer("format-version");
  if (version < 1 || version > kNewestFormat) {
    fail(Fault::kRefused, "the table has format version {}, and serac supports versions 1 to {}", version,
         kNewestFormat);
  }
  if (!json["encryption-keys"].items().empty() || json["properties"].has("encryption.key-id"))
    refuse_encryption();
  return static_cast<int>(version);
}

Snapshot parse_snapshot(const Json& json) {
  if (json.has("key-id")) refuse_encryption();
  Snapshot snapshot{.id = json.integer("snapshot-id"),
                    .parent_id = json.optional_integer("parent-snapshot-id"),
                    .sequence_number = json.optional_integer("sequence-number").value_or(0),
                    .timestamp_ms = json.integer("timestamp-ms"),
                    .total_files = {.data = summary_count(json, "total-data-files"),
                                    .deletes = summary_count(json, "total-delete-files")}};
  if (json.has("manifest-list") || !json.has("manifests")) {
    snapshot.manifest_list = json.string("manifest-list");
  } else {
    snapshot.manifests = json["manifests"].strings();
  }
  return snapshot;
}

bool is_gzip_name(std::string_view name) {
  return name.ends_with(".gz.metadata.json") || name.ends_with(".metadata.json.gz");
}

// They are nearly all of a large file, and each step of a commit copies the metadata.
Json with_frozen_snapshots(Json metadata) {
  for (const char* list : {"snapshots", "snapshot-log"}) {
    if (metadata[list].is_array()) std::ranges::for_each(metadata.edit(list).items(), &Json::freeze);
  }
  return metadata;
}

Json parse_text(std::string_view text) {
  return text.size() > kLargeMetadataBytes ? parse_with_cached_snapshots(text) : Json::parse(text);
}

}  // namespace

TableMetadata::TableMetadata(const Json& json)
    : format_version(supported_version(json)),
      uuid(uuid_of(json)),
      location(json.string("location")),
      last_sequence_number(json.optional_integer("last-sequence-number").value_or(0)),
      last_updated_ms(json.integer("last-updated-ms")),
      properties(json["properties"].properties()),
      current_snapshot_id(json.optional_integer("current-snapshot-id")) {
  snapshots.reserve(json["snapshots"].items().size());
  for (const Json& item : json["snapshots"].items()) {
    snapshots.push_back(parse_snapshot(item));
    if (!snapshot_index_.emplace(snapshots.back().id, snapshots.size() - 1).second) {
      fail(Fault::kDamaged, "snapshot {} is listed twice", snapshots.back().id);
    }
  }
  if (current_snapshot_id == -1) current_snapshot_id.reset();
  for (const auto& [name, ref] : refs_of(json).members()) refs[name] = ref.integer("snapshot-id");
  for (const auto& [name, id] : refs) {
    if (find_snapshot(id) == nullptr)
      fail(Fault::kDamaged, "ref {} names snapshot {}, which is not listed", name, id);
  }
  if (current_snapshot_id && refs["main"] != *current_snapshot_id) {
    fail(Fault::kDamaged, "ref main is not at the current snapshot, {}", *current_snapshot_id);
  }
  for (const std::string_view list : kStatisticsLists) {
    for (const Json& file : json[list].items()) {
      if (file.has("key-metadata")) refuse_encryption();
      if (find_snapshot(file.integer("snapshot-id")) == nullptr) continue;
      statistics.push_back({file.integer("snapshot-id"), file.string("statistics-path"),
                            static_cast<std::uint64_t>(file.integer("file-size-in-bytes"))});
    }
  }
}

const Snapshot* TableMetadata::find_snapshot(std::int64_t id) const {
  const auto found = snapshot_index_.find(id);
  return found == snapshot_index_.end() ? nullptr : &snapshots[found->second];
}

Json parse_metadata_file(std::string_view bytes) {
  Json json = bytes.starts_with("\x1f\x8b")           ? parse_text(decompress(Codec::kGzip, bytes))
              : bytes.starts_with("\x28\xb5\x2f\xfd") ? parse_text(decompress(Codec::kZstd, bytes))
                                                      : parse_text(bytes);
  if (!json.has("format-version"))
    fail(Fault::kDamaged, "this is not Iceberg metadata: it has no format-version");
  return with_frozen_snapshots(std::move(json));
}

std::string encode_metadata_file(const Json& metadata, std::string_view name) {
  return is_gzip_name(name) ? compress(Codec::kGzip, metadata.dump()) : metadata.dump();
}

std::string metadata_file_suffix(const Json& metadata) {
  const bool gzip = to_lower(metadata["properties"]["write.metadata.compression-codec"].text()) == "gzip";
  return gzip ? ".gz.metadata.json" : ".metadata.json";
}

bool is_metadata_file_name(std::string_view name) {
  return name.ends_with(".metadata.json") || name.ends_with(".metadata.json.gz");
}

std::string uuid_of(const Json& metadata) {
  return to_lower(metadata[metadata.has("view-uuid") ? "view-uuid" : "table-uuid"].text());
}

std::int64_t last_change_ms(const Json& metadata) {
  std::int64_t newest = metadata.optional_integer("last-updated-ms").value_or(0);
  for (const Json& entry : metadata["version-log"].items())
    newest = std::max(newest, entry.integer("timestamp-ms"));
  return newest;
}

std::set<std::int64_t> snapshot_ids(const Json& metadata) {
  std::set<std::int64_t> ids;
  for (const Json& snapshot : metadata["snapshots"].items()) ids.insert(snapshot.integer("snapshot-id"));
  return ids;
}

std::int64_t summary_count(const Json& snapshot, std::string_view key) {
  return parse_integer(snapshot["summary"][key].text()).value_or(0);
}

std::int64_t rows_deleted_by(const Json& snapshot) {
  return summary_count(snapshot, "deleted-records") + summary_count(snapshot, "added-position-deletes") +
         summary_count(snapshot, "added-equality-deletes");
}

const Json& current_schema(const Json& metadata) {
  const Json* id = &metadata["current-schema-id"];
  for (const Json& version : metadata["versions"].items()) {
    if (version["version-id"] == metadata["current-version-id"]) id = &version["schema-id"];
  }
  for (const Json& schema : metadata["schemas"].items()) {
    if (schema["schema-id"] == *id) return schema;
  }
  if (!metadata.has("schema")) fail(Fault::kDamaged, "the metadata lacks its current schema");
  return metadata["schema"];
}

Json refs_of(const Json& metadata) {
  Json refs = Json::object();
  if (metadata.optional_integer("current-snapshot-id").value_or(-1) != -1) {
    refs.set("main", Json::object({{"snapshot-id", metadata["current-snapshot-id"]}, {"type", "branch"}}));
  }
  for (const auto& [name, ref] : metadata["refs"].members()) {
    if (ref.integer("snapshot-id") != -1) refs.set(name, ref);
  }
  return refs;
}

int format_version_of_snapshot(const Json& snapshot) {
  if (snapshot.has("first-row-id")) return 3;
  return snapshot.optional_integer("sequence-number").value_or(0) > 0 ? 2 : 1;
}

Json with_lists(Json metadata) {
  if (!metadata.has("schemas")) {
    metadata.set("schemas", Json::array(schemas_of(metadata)));
    metadata.set("current-schema-id", metadata["schemas"].items().front().integer("schema-id"));
  }
  if (!metadata.has("partition-specs")) {
    metadata.set("partition-specs", Json::array(partition_specs_of(metadata)));
    metadata.set("default-spec-id", 0);
  }
  return metadata;
}

std::vector<Json> schemas_of(const Json& metadata) {
  if (metadata.has("schemas")) return metadata["schemas"].items();
  Json schema = current_schema(metadata);
  if (!schema.has("schema-id")) schema.set("schema-id", 0);
  return {schema};
}

std::vector<Json> partition_specs_of(const Json& metadata) {
  if (metadata.has("partition-specs")) return metadata["partition-specs"].items();
  return {Json::object({{"spec-id", 0}, {"fields", Json::array(metadata["partition-spec"].items())}})};
}

}  // namespace serac
