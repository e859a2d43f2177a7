#include "iceberg/write/file_set.h"

#include <algorithm>
#include <ranges>

#include "avro/container.h"
#include "base/clock.h"
#include "base/error.h"
#include "base/hash.h"
#include "iceberg/updates/table_updates.h"
#include "iceberg/write/manifest_codec.h"
#include "storage/path.h"

namespace serac {
namespace {

constexpr std::size_t kMaxEntries = 4096;

using ManifestPointer = std::shared_ptr<const Manifest>;

bool holds_data(const ManifestPointer& manifest) {
  return manifest->entries.front().file->content == FileContent::kData;
}

Json summarize(const SnapshotEdit& edit, const std::vector<FilePointer>& live) {
  std::map<std::string, std::int64_t> counts;
  for (const char* key :
       {"records", "data-files", "delete-files", "position-deletes", "equality-deletes", "files-size"})
    counts[format("total-{}", key)] = 0;
  const auto count = [&](const auto& files, std::string_view of_data, std::string_view otherwise) {
    for (const FilePointer& file : files) {
      const bool is_data = file->content == FileContent::kData;
      const std::string_view verb = is_data ? of_data : otherwise;
      ++counts[format("{}-{}-files", verb, is_data ? "data" : "delete")];
      counts[format("{}-{}", verb, is_data ? "records" : "position-deletes")] += file->rows;
      counts[format("{}-files-size", otherwise)] += static_cast<std::int64_t>(file->size);
    }
  };
  count(edit.added, "added", "added");
  count(edit.removed, "deleted", "removed");
  count(live, "total", "total");
  const bool deletes = !edit.removed.empty() || counts.contains("added-delete-files");
  Json summary = Json::object({{"operation", edit.keeps_rows                       ? "replace"
                                             : !deletes                            ? "append"
                                             : counts.contains("added-data-files") ? "overwrite"
                                                                                   : "delete"}});
  for (const auto& [key, number] : counts) summary.set(key, std::to_string(number));
  for (const auto& [key, value] : edit.summary) summary.set(key, value);
  return summary;
}

class SnapshotWriter {
 public:
  SnapshotWriter(const Json& metadata, Storage& storage)
      : metadata_(metadata), storage_(storage), next_row_id_(metadata.optional_integer("next-row-id")) {}

  // Its live entries go into a new manifest.
  void take_over(const Manifest& manifest, const SnapshotEdit& edit) {
    for (FileEntry entry : manifest.entries) {
      if (!entry.is_live()) continue;
      entry.status = edit.removed.contains(entry.file) ? EntryStatus::kDeleted : EntryStatus::kExisting;
      if (!entry.is_live()) entry.snapshot_id = id;
      if (entry.is_live() || edit.lists_removed) add(std::move(entry));
    }
  }

  void add(FileEntry entry) {
    groups_[{entry.file->content != FileContent::kData, entry.file->spec_id}].push_back(std::move(entry));
  }

  std::vector<ManifestPointer> write() {
    std::vector<ManifestPointer> written;
    for (const std::vector<FileEntry>& entries : groups_ | std::views::values) {
      for (const auto chunk : entries | std::views::chunk(kMaxEntries)) {
        Manifest manifest{.path = new_path(format("{}-m{}.avro", name_, written.size())),
                          .snapshot_id = id,
                          .sequence_number = sequence_number,
                          .entries = {chunk.begin(), chunk.end()}};
        const std::string bytes = encode_manifest(metadata_, manifest.entries);
        storage_.create(manifest.path, bytes);
        manifest.length = bytes.size();
        number_rows(manifest);
        manifest.list_record = describe_in_list(metadata_, manifest);
        written.push_back(std::make_shared<const Manifest>(std::move(manifest)));
      }
    }
    return written;
  }

  Json write_list(Json snapshot, const std::vector<ManifestPointer>& manifests) {
    // With the attempt's number, as Java has it: SeaweedFS takes no other name.
    snapshot.set("manifest-list", new_path(format("snap-{}-1-{}.avro", id, name_)));
    if (next_row_id_) {
      snapshot.set("first-row-id", metadata_["next-row-id"]);
      snapshot.set("added-rows", *next_row_id_ - metadata_.integer("next-row-id"));
    }
    storage_.create(snapshot.string("manifest-list"), encode_manifest_list(metadata_, snapshot, manifests));
    return snapshot;
  }

 private:
  std::string new_path(const std::string& name) const {
    return format("{}/metadata/{}", metadata_.string("location"), name);
  }

  // As readers will, from the manifest's first row id.
  void number_rows(Manifest& manifest) {
    if (!next_row_id_ || manifest.entries.front().file->content != FileContent::kData) return;
    manifest.first_row_id = next_row_id_;
    for (FileEntry& entry : manifest.entries) {
      if (entry.is_live() && !entry.first_row_id)
        entry.first_row_id = std::exchange(*next_row_id_, *next_row_id_ + entry.file->rows);
    }
  }

  const Json& metadata_;
  Storage& storage_;
  const std::string name_ = dated_uuid();
  std::optional<std::int64_t> next_row_id_;
  std::map<std::pair<bool, std::int64_t>, std::vector<FileEntry>> groups_;

 public:
  const std::int64_t id = random_integer();
  const std::int64_t sequence_number = metadata_.integer("last-sequence-number") + 1;
};

}  // namespace

FileSet::FileSet(const Json& metadata, std::optional<std::int64_t> snapshot_id, const Storage& storage)
    : snapshot_id_(snapshot_id) {
  if (!snapshot_id) return;
  const TableMetadata table(metadata);
  const Snapshot* snapshot = table.find_snapshot(*snapshot_id);
  if (snapshot == nullptr || snapshot->manifest_list.empty())
    fail(Fault::kDamaged, "snapshot {} is missing, or has no manifest list", *snapshot_id);
  const std::string list = storage.read(snapshot->manifest_list);
  avro::Reader reader(list);
  for (avro::Record listed; reader.next(listed);) {
    const std::string path(listed.bytes(field::kManifestPath));
    const std::string bytes = storage.read(path);
    Manifest manifest = while_reading(path, [&] { return decode_manifest(metadata, listed, bytes); });
    if (!manifest.entries.empty())
      manifests_.push_back(std::make_shared<const Manifest>(std::move(manifest)));
  }
  const std::vector<FilePointer> live = files();
  const std::int64_t data_files = std::ranges::count(live, FileContent::kData, &DataFile::content);
  check_list_is_whole(*snapshot, {.data = data_files, .deletes = std::ssize(live) - data_files});
}

std::vector<FilePointer> FileSet::files() const {
  std::vector<FilePointer> live;
  for (const ManifestPointer& manifest : manifests_) {
    for (const FileEntry& entry : manifest->entries) {
      if (entry.is_live()) live.push_back(entry.file);
    }
  }
  return live;
}

FileSet FileSet::next(Json& metadata, const SnapshotEdit& edit, Storage& storage) const {
  SnapshotWriter writer(metadata, storage);
  FileSet result;
  result.snapshot_id_ = writer.id;
  const auto of_data = static_cast<std::size_t>(std::ranges::count_if(manifests_, holds_data));
  for (const ManifestPointer& manifest : manifests_) {
    if (std::ranges::none_of(manifest->entries, &FileEntry::is_live)) continue;
    const bool is_crowded =
        (holds_data(manifest) ? of_data : manifests_.size() - of_data) > edit.max_manifests;
    const bool lacks_row_ids = metadata.has("next-row-id") && holds_data(manifest) && !manifest->first_row_id;
    if ((is_crowded && manifest->entries.size() < kMaxEntries / 2) || lacks_row_ids ||
        std::ranges::any_of(manifest->entries, [&](const FileEntry& entry) {
          return entry.is_live() && edit.removed.contains(entry.file);
        })) {
      writer.take_over(*manifest, edit);
    } else {
      result.manifests_.push_back(manifest);
    }
  }
  for (const FilePointer& file : edit.added)
    writer.add({file, EntryStatus::kAdded, writer.id, writer.sequence_number, writer.sequence_number});
  result.manifests_.append_range(writer.write());

  const std::int64_t time_ms = std::max(now_ms(), metadata.integer("last-updated-ms") + 1);
  Json snapshot = Json::object({{"snapshot-id", writer.id},
                                {"sequence-number", writer.sequence_number},
                                {"timestamp-ms", time_ms},
                                {"summary", summarize(edit, result.files())},
                                {"schema-id", metadata["current-schema-id"]}});
  if (snapshot_id_) snapshot.set("parent-snapshot-id", *snapshot_id_);
  add_snapshot(metadata, writer.write_list(std::move(snapshot), result.manifests_), edit.branch);
  return result;
}

}  // namespace serac
