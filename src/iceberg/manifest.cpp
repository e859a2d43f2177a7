#include "iceberg/manifest.h"

#include "avro/container.h"
#include "base/bytes.h"
#include "base/error.h"

namespace serac {
namespace {

void refuse_if_encrypted(const avro::Record& record, avro::FieldKey key_metadata) {
  if (!record.optional_bytes(key_metadata).value_or("").empty()) {
    fail(Fault::kRefused, "it names an encrypted file, and serac cannot replicate encrypted tables");
  }
}

template <typename Enum>
Enum one_of_three(std::int64_t value, std::string_view name) {
  if (value < 0 || value > 2) fail(Fault::kDamaged, "an entry has the unknown {} {}", name, value);
  return static_cast<Enum>(value);
}

// Writers list delete manifests last. Without data files, it does not matter whether some are lost.
bool has_all_files(const Snapshot& snapshot, FileCounts found) {
  return found.data >= snapshot.total_files.data &&
         (found.data == 0 || found.deletes >= snapshot.total_files.deletes);
}

}  // namespace

ManifestFile ManifestFile::from(const avro::Record& record) {
  refuse_if_encrypted(record, field::kManifestKeyMetadata);
  ManifestFile manifest{
      .path = std::string(record.bytes(field::kManifestPath)),
      .length = static_cast<std::uint64_t>(record.integer(field::kManifestLength)),
      .spec_id = record.optional_integer(field::kSpecId).value_or(0),
      .sequence_number = record.optional_integer(field::kManifestSequenceNumber).value_or(0),
      .holds_deletes = record.optional_integer(field::kManifestContent) == 1};
  const auto added = record.optional_integer(field::kAddedFiles);
  const auto existing = record.optional_integer(field::kExistingFiles);
  const auto deleted = record.optional_integer(field::kDeletedFiles);
  if (added && existing && deleted) {
    manifest.entry_count =
        std::int64_t{static_cast<int>(*added)} + static_cast<int>(*existing) + static_cast<int>(*deleted);
  }
  return manifest;
}

ManifestEntry::ManifestEntry(const avro::Record& entry)
    : file(entry.record(field::kDataFile)),
      status(one_of_three<EntryStatus>(entry.integer(field::kStatus), "status")),
      content(one_of_three<FileContent>(file.optional_integer(field::kContent).value_or(0), "content")),
      path(file.bytes(field::kFilePath)),
      size(static_cast<std::uint64_t>(file.integer(field::kFileSize))) {
  refuse_if_encrypted(file, field::kKeyMetadata);
}

FileFormat ManifestEntry::format() const {
  const std::string name = to_lower(file.bytes(field::kFileFormat));
  if (name == "parquet") return FileFormat::kParquet;
  if (name == "orc") return FileFormat::kOrc;
  if (name == "avro") return FileFormat::kAvro;
  return name == "puffin" ? FileFormat::kPuffin : FileFormat::kOther;
}

std::optional<std::string> ManifestEntry::path_bound(avro::FieldKey bounds) const {
  for (const avro::Record& pair : file.records(bounds)) {
    if (pair.integer(field::kKey) == field::kDeletePath.id) return std::string(pair.bytes(field::kValue));
  }
  return std::nullopt;
}

std::vector<ManifestFile> parse_manifest_list(std::string_view bytes) {
  std::vector<ManifestFile> manifests;
  avro::Reader reader(bytes);
  std::uint64_t held = 0;
  for (avro::Record record; reader.next(record);) {
    manifests.push_back(ManifestFile::from(record));
    held += sizeof(ManifestFile) + manifests.back().path.size();
    if (held > 256 * kMiB) fail(Fault::kDamaged, "its list of manifests expands to more than 256 MiB");
  }
  return manifests;
}

std::vector<ManifestFile> read_manifests_of(const Snapshot& snapshot, const Storage& storage) {
  if (!snapshot.manifest_list.empty()) {
    const std::string bytes = storage.read(snapshot.manifest_list);
    auto listed = while_reading(snapshot.manifest_list, [&] { return parse_manifest_list(bytes); });
    // A snapshot that has deleted all its files has no count that would show a read cut short.
    if (listed.empty() && storage.stat(snapshot.manifest_list).value_or(FileInfo{}).size > bytes.size())
      fail(Fault::kDamaged, "{} was read only in part", snapshot.manifest_list);
    return listed;
  }
  std::vector<ManifestFile> manifests;
  manifests.reserve(snapshot.manifests.size());
  for (const std::string& path : snapshot.manifests) manifests.push_back({.path = path});
  return manifests;
}

void check_list_is_whole(const Snapshot& snapshot, FileCounts found) {
  if (!has_all_files(snapshot, found))
    fail(Fault::kDamaged, "{} has fewer files than its snapshot: it may be cut short",
         snapshot.manifest_list);
}

void check_list_is_whole(const Snapshot& snapshot, const std::vector<ManifestFile>& manifests,
                         const Storage& storage) {
  FileCounts listed;
  for (const ManifestFile& manifest : manifests) {
    if (!manifest.entry_count) return;  // Format 1 need not give it.
    (manifest.holds_deletes ? listed.deletes : listed.data) += *manifest.entry_count;
  }
  if (has_all_files(snapshot, listed)) return;
  // Some writers' lists count too few files.
  FileCounts found;
  for (const ManifestFile& manifest : manifests) {
    for_each_entry(storage.read(manifest.path), [&](const ManifestEntry& entry) {
      ++(entry.content == FileContent::kData ? found.data : found.deletes);
    });
  }
  check_list_is_whole(snapshot, found);
}

std::int64_t for_each_entry(std::string_view manifest,
                            const std::function<void(const ManifestEntry&)>& visit) {
  std::int64_t count = 0;
  avro::Reader reader(manifest);
  for (avro::Record record; reader.next(record); ++count) visit(ManifestEntry(record));
  return count;
}

}  // namespace serac
