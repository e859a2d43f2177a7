#pragma once

#include "iceberg/write/data_file.h"

namespace serac {

// Sorted positions, by the path of their data file.
using DeletedRows = std::map<std::string, std::vector<std::int64_t>>;

// Writes one Parquet position delete file at `path`, for data files in the partition of `like`.
DataFile write_position_deletes(Storage& storage, const std::string& path, const DataFile& like,
                                const DeletedRows& rows);

// Writes one Puffin file at `path`, with a vector for each data file, and returns their entries.
std::vector<DataFile> write_deletion_vectors(
    Storage& storage, const std::string& path, const std::vector<FilePointer>& files,
    const std::function<std::vector<std::int64_t>(std::size_t index)>& positions_of);

}  // namespace serac
