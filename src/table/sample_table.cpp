#include "table/sample_table.h"

#include <algorithm>

#include "base/clock.h"
#include "base/error.h"
#include "base/hash.h"
#include "iceberg/columnar/simple_parquet.h"
#include "iceberg/metadata_edits.h"
#include "storage/path.h"
#include "table/namespaces.h"

namespace serac {
namespace {

constexpr std::string_view kEmptyTable = R"({
  "format-version": 2, "last-sequence-number": 0, "last-column-id": 2, "current-schema-id": 0,
  "schemas": [{"type": "struct", "schema-id": 0, "fields": [
    {"id": 1, "name": "id", "required": true, "type": "long"},
    {"id": 2, "name": "note", "required": true, "type": "string"}]}],
  "default-spec-id": 0, "partition-specs": [{"spec-id": 0, "fields": []}], "last-partition-id": 999,
  "default-sort-order-id": 0, "sort-orders": [{"order-id": 0, "fields": []}],
  "properties": {}, "refs": {}, "snapshots": [], "snapshot-log": []})";

Json summarize(std::string_view operation, const std::vector<NewEntry>& entries) {
  std::map<std::string, std::int64_t> counts;
  for (const NewEntry& entry : entries) {
    if (entry.status == EntryStatus::kExisting) continue;
    const bool added = entry.status == EntryStatus::kAdded;
    const bool is_data = entry.content == FileContent::kData;
    counts[added ? "added-files-size" : "removed-files-size"] += static_cast<std::int64_t>(entry.size);
    counts[cat("{}-{}", added ? "added" : "deleted", is_data ? "records" : "position-deletes")] += entry.rows;
    ++counts[cat("{}-{}-files", added ? "added" : "deleted", is_data ? "data" : "delete")];
  }
  Json summary = Json::object({{"operation", operation}});
  for (const auto& [key, count] : counts) summary.set(key, std::to_string(count));
  return summary;
}

}  // namespace

SampleTable::SampleTable(Catalog& catalog, TableId id, const std::string& location)
    : catalog_(catalog), id_(std::move(id)) {
  Json metadata = Json::parse(kEmptyTable);
  metadata.set("table-uuid", random_uuid());
  metadata.set("location", location);
  metadata.set("last-updated-ms", now_ms());
  catalog_.check_commit(id_, nullptr, metadata);
  create_missing_namespaces(catalog_, catalog_, id_.space);
  commit_and_load(nullptr, std::move(metadata));
}

std::string SampleTable::append(std::int64_t rows, const std::string& folder) {
  std::vector<std::int64_t> ids;
  Strings notes;
  for (std::int64_t i = 0; i < rows; ++i) {
    ids.push_back(next_row_++);
    notes.push_back(cat("row {}", ids.back()));
  }
  const std::string path =
      folder.empty() ? new_path("data", ".parquet") : join_path(folder, random_uuid() + ".parquet");
  catalog_.storage().create(path, write_simple_parquet({{1, "id", ids}, {2, "note", notes}}));
  add_file(path, rows);
  return path;
}

void SampleTable::add_file(const std::string& path, std::int64_t rows) {
  commit_snapshot("append", current_manifests(),
                  {{.path = path, .size = catalog_.storage().read(path).size(), .rows = rows}});
}

std::string SampleTable::delete_rows(const std::string& data_file,
                                     const std::vector<std::int64_t>& positions) {
  const std::string bytes =
      write_simple_parquet({{field::kDeletePath.id, "file_path", Strings(positions.size(), data_file)},
                            {field::kDeletePosition.id, "pos", positions}});
  const NewEntry entry{.content = FileContent::kPositionDeletes,
                       .path = new_path("data", "-deletes.parquet"),
                       .size = bytes.size(),
                       .rows = std::ssize(positions),
                       .referenced_data_file = data_file};
  catalog_.storage().create(entry.path, bytes);
  commit_snapshot("delete", current_manifests(), {entry});
  return entry.path;
}

void SampleTable::merge_manifests(const std::string& dropped_file) {
  std::vector<NewManifest> kept;
  std::vector<NewEntry> merged;
  for (const NewManifest& manifest : current_manifests()) {
    if (manifest.entries.front().content != FileContent::kData) {
      kept.push_back(manifest);
      continue;
    }
    for (NewEntry entry : manifest.entries) {
      if (entry.status == EntryStatus::kDeleted) continue;
      entry.status = entry.path == dropped_file ? EntryStatus::kDeleted : EntryStatus::kExisting;
      merged.push_back(std::move(entry));
    }
  }
  commit_snapshot(dropped_file.empty() ? "replace" : "delete", std::move(kept), std::move(merged));
}

void SampleTable::expire_snapshots() {
  const TableMetadata before(entry_.metadata);
  Json metadata = entry_.metadata;
  keep_only_current_snapshot(metadata);
  commit(std::move(metadata));

  const std::vector<NewManifest> kept = current_manifests();
  Store& store = catalog_.storage().at(before.location);
  for (const Snapshot& snapshot : before.snapshots) {
    if (snapshot.id == before.current_snapshot_id) continue;
    store.remove(snapshot.manifest_list);
    for (const NewManifest& manifest : manifests_[snapshot.id]) {
      if (!std::ranges::contains(kept, manifest.path, &NewManifest::path)) store.remove(manifest.path);
    }
  }
}

void SampleTable::roll_back_to(std::int64_t snapshot_id) {
  Json metadata = entry_.metadata;
  set_current_snapshot(metadata, snapshot_id, next_time_ms());
  commit(std::move(metadata));
}

void SampleTable::set_property(const std::string& key, const std::string& value) {
  Json metadata = entry_.metadata;
  metadata.edit("properties").set(key, value);
  commit(std::move(metadata));
}

void SampleTable::commit_snapshot(std::string_view operation, std::vector<NewManifest> kept,
                                  std::vector<NewEntry> entries) {
  const Snapshot snapshot{.id = random_integer(),
                          .parent_id = TableMetadata(entry_.metadata).current_snapshot_id,
                          .sequence_number = entry_.metadata.integer("last-sequence-number") + 1,
                          .timestamp_ms = next_time_ms(),
                          .manifest_list = new_path("metadata", ".avro")};
  for (NewEntry& entry : entries) {
    if (entry.status != EntryStatus::kExisting) entry.snapshot_id = snapshot.id;
    if (entry.status == EntryStatus::kAdded) entry.sequence_number = snapshot.sequence_number;
  }
  const Json summary = summarize(operation, entries);
  const std::string manifest = encode_manifest(entries, current_schema(entry_.metadata));
  kept.push_back({new_path("metadata", "-m0.avro"), manifest.size(), snapshot.id, snapshot.sequence_number,
                  std::move(entries)});
  catalog_.storage().create(kept.back().path, manifest);
  catalog_.storage().create(snapshot.manifest_list, encode_manifest_list(kept, snapshot));
  manifests_[snapshot.id] = std::move(kept);

  Json added = Json::object({{"snapshot-id", snapshot.id},
                             {"sequence-number", snapshot.sequence_number},
                             {"timestamp-ms", snapshot.timestamp_ms},
                             {"manifest-list", snapshot.manifest_list},
                             {"summary", summary},
                             {"schema-id", 0}});
  if (snapshot.parent_id) added.set("parent-snapshot-id", *snapshot.parent_id);
  Json metadata = entry_.metadata;
  add_current_snapshot(metadata, std::move(added));
  commit(std::move(metadata));
}

std::vector<NewManifest> SampleTable::current_manifests() const {
  const auto current = TableMetadata(entry_.metadata).current_snapshot_id;
  return current ? manifests_.at(*current) : std::vector<NewManifest>{};
}

std::string SampleTable::new_path(std::string_view folder, std::string_view suffix) const {
  return cat("{}/{}/{}{}", entry_.metadata.string("location"), folder, random_uuid(), suffix);
}

std::int64_t SampleTable::next_time_ms() const {
  return std::max(now_ms(), entry_.metadata.integer("last-updated-ms") + 1);
}

void SampleTable::commit(Json metadata) {
  metadata.set("last-updated-ms", next_time_ms());
  commit_and_load(&entry_, std::move(metadata));
}

void SampleTable::commit_and_load(const CatalogEntry* base, Json metadata) {
  catalog_.commit(id_, base, std::move(metadata));
  std::optional<CatalogEntry> entry = catalog_.load(id_);
  if (!entry) fail(Fault::kNotFound, "{} has been dropped", id_.to_string());
  entry_ = std::move(*entry);
}

}  // namespace serac
