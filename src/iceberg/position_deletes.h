#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "iceberg/manifest.h"
#include "iceberg/puffin.h"
#include "storage/spool.h"

namespace serac {

// What decoding a delete file of that size takes.
std::uint64_t memory_for_deletes(std::uint64_t size, FileFormat file_format);

// Consecutive rows of a position delete file that name one data file.
struct PathRun {
  std::string path;
  std::int64_t first_row = 0;
  std::int64_t rows = 0;
};

struct PositionDeletes {
  std::span<const std::int64_t> of(const PathRun& run) const {
    return std::span(positions).subspan(static_cast<std::size_t>(run.first_row),
                                        static_cast<std::size_t>(run.rows));
  }

  std::vector<PathRun> runs;
  std::vector<std::int64_t> positions;
};

// What a manifest entry says of a delete file that depends on the paths inside it.
struct DeleteFileFacts {
  std::optional<std::string> lower_path;
  std::optional<std::string> upper_path;
  std::vector<std::int64_t> split_offsets;
  std::map<std::int64_t, std::int64_t> column_sizes;
};

struct DeleteFile {
  Spool bytes;
  DeleteFileFacts facts;
};

using VisitDelete = std::function<void(std::string_view path, std::int64_t position)>;

// Both are for Parquet, ORC and Avro.
void visit_position_deletes(const Spool& file, FileFormat file_format, const VisitDelete& visit);
PositionDeletes read_position_deletes(std::string bytes, FileFormat file_format);

// The positions, in order, of the blob that a manifest entry points to.
std::vector<std::int64_t> read_deletion_vector(std::string_view blob);
std::string encode_deletion_vector(const std::vector<std::int64_t>& positions);

// The same file with each path mapped, and its rows in the order of the new paths. Also for Puffin.
// The same input gives the same bytes.
DeleteFile map_position_deletes(const Spool& original, FileFormat file_format, const PathFunction& map);

}  // namespace serac
