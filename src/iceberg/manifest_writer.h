#pragma once

#include <span>

#include "iceberg/manifest.h"

namespace serac {

// Writes manifests and their lists for an unpartitioned table of format 2.

struct NewEntry {
  EntryStatus status = EntryStatus::kAdded;
  std::int64_t snapshot_id = 0;
  std::int64_t sequence_number = 0;
  FileContent content = FileContent::kData;
  std::string path;  // Of a Parquet file.
  std::uint64_t size = 0;
  std::int64_t rows = 0;
  std::string referenced_data_file;
};

struct NewManifest {
  std::string path;
  std::uint64_t length = 0;
  std::int64_t snapshot_id = 0;
  std::int64_t sequence_number = 0;
  std::vector<NewEntry> entries;  // All of data, or all of deletes.
};

std::string encode_manifest(std::span<const NewEntry> entries, const Json& schema);
std::string encode_manifest_list(std::span<const NewManifest> manifests, const Snapshot& snapshot);

}  // namespace serac
