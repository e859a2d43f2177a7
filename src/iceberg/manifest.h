#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "avro/record.h"
#include "iceberg/metadata.h"
#include "storage/storage.h"

namespace serac {

namespace field {
// Of a manifest list.
constexpr avro::FieldKey kManifestPath{500, "manifest_path"};
constexpr avro::FieldKey kManifestLength{501, "manifest_length"};
constexpr avro::FieldKey kSpecId{502, "partition_spec_id"};
constexpr avro::FieldKey kAddedSnapshotId{503, "added_snapshot_id"};
constexpr avro::FieldKey kAddedFiles{504, "added_files_count"};
constexpr avro::FieldKey kExistingFiles{505, "existing_files_count"};
constexpr avro::FieldKey kDeletedFiles{506, "deleted_files_count"};
constexpr avro::FieldKey kPartitions{507, "partitions"};
constexpr avro::FieldKey kContainsNull{509, "contains_null"};
constexpr avro::FieldKey kLowerBound{510, "lower_bound"};
constexpr avro::FieldKey kUpperBound{511, "upper_bound"};
constexpr avro::FieldKey kAddedRows{512, "added_rows_count"};
constexpr avro::FieldKey kExistingRows{513, "existing_rows_count"};
constexpr avro::FieldKey kDeletedRows{514, "deleted_rows_count"};
constexpr avro::FieldKey kManifestSequenceNumber{515, "sequence_number"};
constexpr avro::FieldKey kMinSequenceNumber{516, "min_sequence_number"};
constexpr avro::FieldKey kManifestContent{517, "content"};
constexpr avro::FieldKey kManifestKeyMetadata{519, "key_metadata"};
constexpr avro::FieldKey kManifestFirstRowId{520, "first_row_id"};
// Of a manifest entry.
constexpr avro::FieldKey kStatus{0, "status"};
constexpr avro::FieldKey kSnapshotId{1, "snapshot_id"};
constexpr avro::FieldKey kDataFile{2, "data_file"};
constexpr avro::FieldKey kSequenceNumber{3, "sequence_number"};
constexpr avro::FieldKey kFileSequenceNumber{4, "file_sequence_number"};
// Of its data_file.
constexpr avro::FieldKey kFilePath{100, "file_path"};
constexpr avro::FieldKey kFileFormat{101, "file_format"};
constexpr avro::FieldKey kPartition{102, "partition"};
constexpr avro::FieldKey kRecordCount{103, "record_count"};
constexpr avro::FieldKey kFileSize{104, "file_size_in_bytes"};
constexpr avro::FieldKey kColumnSizes{108, "column_sizes"};
constexpr avro::FieldKey kValueCounts{109, "value_counts"};
constexpr avro::FieldKey kNullCounts{110, "null_value_counts"};
constexpr avro::FieldKey kLowerBounds{125, "lower_bounds"};
constexpr avro::FieldKey kUpperBounds{128, "upper_bounds"};
constexpr avro::FieldKey kKeyMetadata{131, "key_metadata"};
constexpr avro::FieldKey kSplitOffsets{132, "split_offsets"};
constexpr avro::FieldKey kContent{134, "content"};
constexpr avro::FieldKey kEqualityIds{135, "equality_ids"};
constexpr avro::FieldKey kNanCounts{137, "nan_value_counts"};
constexpr avro::FieldKey kFirstRowId{142, "first_row_id"};
constexpr avro::FieldKey kReferencedDataFile{143, "referenced_data_file"};
constexpr avro::FieldKey kContentOffset{144, "content_offset"};
constexpr avro::FieldKey kContentSize{145, "content_size_in_bytes"};
// Of the pairs that make up its maps.
constexpr avro::FieldKey kKey{avro::kNoId, "key"};
constexpr avro::FieldKey kValue{avro::kNoId, "value"};
// Of a position delete file.
constexpr avro::FieldKey kDeletePath{2147483546, "file_path"};
constexpr avro::FieldKey kDeletePosition{2147483545, "pos"};
}  // namespace field

enum class FileFormat : std::uint8_t { kParquet, kOrc, kAvro, kPuffin, kOther };
enum class FileContent : std::uint8_t { kData, kPositionDeletes, kEqualityDeletes };
enum class EntryStatus : std::uint8_t { kExisting, kAdded, kDeleted };

// A manifest, as a snapshot names it.
struct ManifestFile {
  std::string path;
  std::optional<std::uint64_t> length;
  std::optional<std::int64_t> entry_count;
  std::int64_t spec_id = 0;
  std::int64_t sequence_number = 0;
  bool holds_deletes = false;

  static ManifestFile from(const avro::Record& record);
};

// An entry of a manifest, with the fields that serac acts on.
struct ManifestEntry {
  // `entry` must outlive it. Throws kRefused for an encrypted file.
  explicit ManifestEntry(const avro::Record& entry);

  bool is_live() const { return status != EntryStatus::kDeleted; }
  // Such a file names data files, so its bytes depend on where the table lies.
  bool holds_paths() const { return content == FileContent::kPositionDeletes; }
  FileFormat format() const;
  // The lower or upper bound of a position delete file's paths.
  std::optional<std::string> path_bound(avro::FieldKey bounds) const;

  avro::Record file;
  EntryStatus status;
  FileContent content;
  std::string_view path;
  std::uint64_t size;
};

std::vector<ManifestFile> parse_manifest_list(std::string_view bytes);
std::vector<ManifestFile> read_manifests_of(const Snapshot& snapshot, const Storage& storage);

// A manifest list that ends with a block is valid Avro, and would pass for one of fewer files. These
// throw kDamaged if the snapshot has more files than were found, or than `manifests` have entries.
void check_list_is_whole(const Snapshot& snapshot, FileCounts found);
void check_list_is_whole(const Snapshot& snapshot, const std::vector<ManifestFile>& manifests,
                         const Storage& storage);

// Returns the number of entries.
std::int64_t for_each_entry(std::string_view manifest,
                            const std::function<void(const ManifestEntry&)>& visit);

}  // namespace serac
