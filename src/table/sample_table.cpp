#include "table/sample_table.h"

#include <algorithm>

#include <limits>
#include "base/bytes.h"
#include "base/clock.h"
#include "base/error.h"
#include "base/hash.h"
#include "iceberg/columnar/parquet_writer.h"
#include "iceberg/metadata_edits.h"
#include "iceberg/write/delete_writer.h"
#include "iceberg/write/evolution.h"
#include "storage/path.h"
#include "table/namespaces.h"

namespace serac {
namespace {

constexpr std::string_view kSchema = R"({"type": "struct", "fields": [
  {"name": "id", "required": true, "type": "long"}, {"name": "note", "required": true, "type": "string"}]})";

}  // namespace

SampleTable::SampleTable(Catalog& catalog, TableId id, const std::string& location)
    : catalog_(catalog), id_(std::move(id)) {
  Json metadata = empty_table(location, 2);
  evolve_table(metadata, Json::parse(kSchema), {});
  catalog_.check_commit(id_, nullptr, metadata);
  create_missing_namespaces(catalog_, catalog_, id_.space);
  commit_and_load(nullptr, std::move(metadata));
}

std::string SampleTable::append(std::int64_t rows, const std::string& folder) {
  ParquetWriter writer(row_columns(current_schema(entry_.metadata)));
  for (std::int64_t i = 0; i < rows; ++i, ++next_row_) {
    std::string row;
    append_cell(row, little_endian(next_row_));
    append_cell(row, cat("row {}", next_row_));
    writer.add(row);
  }
  std::string path = folder.empty() ? new_path(".parquet") : join_path(folder, random_uuid() + ".parquet");
  add(writer.finish({.path = path}, catalog_.storage()));
  return path;
}

void SampleTable::add_file(const std::string& path, std::int64_t rows) {
  add({.path = path, .size = catalog_.storage().read(path).size(), .rows = rows});
}

std::string SampleTable::delete_rows(const std::string& data_file,
                                     const std::vector<std::int64_t>& positions) {
  std::string path = new_path("-deletes.parquet");
  add(write_position_deletes(catalog_.storage(), path, {}, {{data_file, positions}}));
  return path;
}

void SampleTable::add(DataFile file) {
  commit_snapshot({.added = {std::make_shared<const DataFile>(std::move(file))},
                   .most_manifests = std::numeric_limits<std::size_t>::max()});
}

void SampleTable::merge_manifests(const std::string& dropped_file) {
  SnapshotEdit edit{.keeps_rows = dropped_file.empty(), .most_manifests = 1};
  for (const FilePointer& file : files_.files()) {
    if (file->path == dropped_file) edit.removed.insert(file);
  }
  commit_snapshot(edit);
}

void SampleTable::expire_snapshots() {
  const TableMetadata before(entry_.metadata);
  Json metadata = entry_.metadata;
  keep_only_current_snapshot(metadata);
  commit(std::move(metadata));
  std::set<std::string> unreachable;
  std::vector<ManifestFile> kept;
  for (const Snapshot& snapshot : before.snapshots) {
    std::vector<ManifestFile> manifests = read_manifests_of(snapshot, catalog_.storage());
    for (const ManifestFile& manifest : manifests) unreachable.insert(manifest.path);
    if (snapshot.id == before.current_snapshot_id) {
      kept = std::move(manifests);
    } else {
      unreachable.insert(snapshot.manifest_list);
    }
  }
  for (const ManifestFile& manifest : kept) unreachable.erase(manifest.path);
  for (const std::string& path : unreachable) catalog_.storage().at(path).remove(path);
}

void SampleTable::roll_back_to(std::int64_t snapshot_id) {
  Json metadata = entry_.metadata;
  set_current_snapshot(metadata, snapshot_id, next_time_ms());
  files_ = FileSet(metadata, snapshot_id, catalog_.storage());
  commit(std::move(metadata));
}

void SampleTable::set_property(const std::string& key, const std::string& value) {
  Json metadata = entry_.metadata;
  metadata.edit("properties").set(key, value);
  commit(std::move(metadata));
}

void SampleTable::commit_snapshot(const SnapshotEdit& edit) {
  Json metadata = entry_.metadata;
  files_ = files_.next(metadata, edit, catalog_.storage());
  commit_and_load(&entry_, std::move(metadata));
}

std::string SampleTable::new_path(std::string_view suffix) const {
  return cat("{}/data/{}{}", entry_.metadata.string("location"), random_uuid(), suffix);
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
  entry_ = load_existing(catalog_, id_);
}

}  // namespace serac
