#include "iceberg/write/without_files.h"

#include <algorithm>
#include <map>

#include "avro/container.h"
#include "base/clock.h"
#include "base/error.h"
#include "base/hash.h"
#include "iceberg/updates/table_updates.h"
#include "storage/path.h"

namespace serac {
namespace {

using Paths = std::set<std::string, std::less<>>;

// Entries that follow each other in a manifest.
struct KeptEntries {
  explicit KeptEntries(const avro::Header& header, std::optional<std::int64_t> first)
      : writer(header), first_row_id(first) {}

  avro::Writer writer;
  std::optional<std::int64_t> first_row_id;
  std::map<EntryStatus, std::int64_t> files;
  std::map<EntryStatus, std::int64_t> rows;
};

class ListWithoutFiles {
 public:
  ListWithoutFiles(const avro::Header& header, const Paths& lost, std::string name_prefix, Storage& storage)
      : list_(header), lost_(lost), name_prefix_(std::move(name_prefix)), storage_(storage) {}

  void take_over(avro::Record& listed) {
    const std::string path(listed.bytes(field::kManifestPath));
    if (lost_.contains(path)) return;
    const std::string bytes = storage_.read(path);
    avro::Reader reader(bytes);
    std::optional<std::int64_t> next_row_id = listed.optional_integer(field::kManifestFirstRowId);
    std::vector<KeptEntries> parts;
    parts.emplace_back(reader.header(), next_row_id);
    bool has_lost = false;
    for (avro::Record record; reader.next(record);) {
      const ManifestEntry entry(record);
      if (!entry.is_live()) continue;
      const std::int64_t rows = entry.file.integer(field::kRecordCount);
      const bool inherits_row_ids = next_row_id && !entry.file.optional_integer(field::kFirstRowId);
      if (inherits_row_ids) *next_row_id += rows;
      if (lost_.contains(entry.path)) {
        has_lost = true;
        // A file's row ids follow from the rows before it, so those after a gap need a manifest of their own.
        if (inherits_row_ids) parts.emplace_back(reader.header(), next_row_id);
        continue;
      }
      parts.back().writer.add(record);
      ++parts.back().files[entry.status];
      parts.back().rows[entry.status] += rows;
      count(entry, rows);
    }
    if (!has_lost) return list_.add(listed);
    for (KeptEntries& part : parts) {
      if (!part.files.empty()) add_manifest(listed, part);
    }
  }

  std::string finish() { return list_.finish(); }

  std::map<std::string, std::int64_t> totals{{"records", 0},          {"data-files", 0},
                                             {"delete-files", 0},     {"position-deletes", 0},
                                             {"equality-deletes", 0}, {"files-size", 0}};

 private:
  void count(const ManifestEntry& entry, std::int64_t rows) {
    const bool is_data = entry.content == FileContent::kData;
    ++totals[is_data ? "data-files" : "delete-files"];
    totals[is_data ? "records" : entry.holds_paths() ? "position-deletes" : "equality-deletes"] += rows;
    totals["files-size"] +=
        entry.file.optional_integer(field::kContentSize).value_or(static_cast<std::int64_t>(entry.size));
  }

  // It keeps the old manifest's snapshot and sequence number, which its entries may inherit.
  void add_manifest(avro::Record& listed, KeptEntries& part) {
    const std::string path = format("{}-m{}.avro", name_prefix_, written_++);
    const std::string bytes = part.writer.finish();
    storage_.create(path, bytes);
    listed.set_bytes(field::kManifestPath, path);
    listed.set_integer(field::kManifestLength, std::ssize(bytes));
    const auto update = [&](avro::FieldKey key, std::int64_t value) {
      if (listed.optional_integer(key)) listed.set_integer(key, value);
    };
    update(field::kAddedFiles, part.files[EntryStatus::kAdded]);
    update(field::kExistingFiles, part.files[EntryStatus::kExisting]);
    update(field::kDeletedFiles, 0);
    update(field::kAddedRows, part.rows[EntryStatus::kAdded]);
    update(field::kExistingRows, part.rows[EntryStatus::kExisting]);
    update(field::kDeletedRows, 0);
    update(field::kManifestFirstRowId, part.first_row_id.value_or(0));
    list_.add(listed);
  }

  avro::Writer list_;
  const Paths& lost_;
  const std::string name_prefix_;
  Storage& storage_;
  int written_ = 0;
};

}  // namespace

void add_snapshot_without(Json& metadata, const Paths& paths, const Properties& summary, Storage& storage) {
  const TableMetadata table(metadata);
  const Snapshot* parent = table.current_snapshot();
  if (parent == nullptr || parent->manifest_list.empty())
    fail(Fault::kRefused, "its current snapshot has no manifest list");
  const std::int64_t id = random_integer();
  const std::int64_t time_ms = std::max(now_ms(), table.last_updated_ms + 1);
  const std::string folder(parent_folder(parent->manifest_list));
  const std::string name = random_uuid();
  Json snapshot = Json::object({{"snapshot-id", id},
                                {"parent-snapshot-id", parent->id},
                                {"timestamp-ms", time_ms},
                                {"manifest-list", format("{}/snap-{}-1-{}.avro", folder, id, name)}});
  if (table.format_version > 1) snapshot.set("sequence-number", table.last_sequence_number + 1);
  if (metadata.has("current-schema-id")) snapshot.set("schema-id", metadata["current-schema-id"]);
  if (metadata.has("next-row-id")) {
    snapshot.set("first-row-id", metadata["next-row-id"]);
    snapshot.set("added-rows", 0);
  }

  const std::string old_list = storage.read(parent->manifest_list);
  avro::Reader reader(old_list);
  avro::Header header = reader.header();
  for (const char* key : {"snapshot-id", "parent-snapshot-id", "sequence-number", "first-row-id"}) {
    if (snapshot.has(key)) header.metadata[key] = snapshot[key].text();
  }
  ListWithoutFiles list(header, paths, join_path(folder, name), storage);
  for (avro::Record listed; reader.next(listed);) list.take_over(listed);
  storage.create(snapshot.string("manifest-list"), list.finish());

  Json& facts = snapshot.edit("summary") = Json::object({{"operation", "delete"}});
  for (const auto& [key, count] : list.totals) facts.set("total-" + key, std::to_string(count));
  for (const auto& [key, value] : summary) facts.set(key, value);
  add_snapshot(metadata, snapshot, "main");
}

}  // namespace serac
