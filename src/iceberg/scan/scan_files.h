#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "iceberg/manifest.h"

namespace serac {

// A live data or delete file, with what decides which deletes apply to which rows.
struct ScanFile {
  std::string path;
  FileFormat format = FileFormat::kOther;
  FileContent content = FileContent::kData;
  std::int64_t sequence_number = 0;
  std::string partition;  // The same for files of one spec and partition; empty if unpartitioned.
  Json identity_values;   // By the id of their source column.
  std::string referenced_data_file;
  ByteRange vector;
  std::vector<std::int64_t> equality_ids;
};

// Visits the files of one manifest until `visit` returns false, and returns whether it never did.
bool visit_scan_files(const Json& metadata, const ManifestFile& manifest, const Storage& storage,
                      const std::function<bool(ScanFile)>& visit);

}  // namespace serac
