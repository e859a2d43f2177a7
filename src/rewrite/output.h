#pragma once

#include <functional>
#include <map>
#include <span>

#include "rewrite/input.h"

namespace serac::rewrite {

// Where an input's rows go: Parquet files with field ids, each of a bounded size.
struct Output {
  Storage& storage;
  // Only this very input may lead to these names.
  std::function<std::string(std::size_t part, bool is_last)> path_of;
  bool replaces = false;  // Otherwise it takes up the files of an earlier try.
};

struct Rewritten {
  std::vector<DataFile> files;  // At least one, with its size, rows and metrics.
  bool is_new = true;
};

// The process rewrites as many files at once as it has cores, up to a few, and each takes about 200 MiB.
Rewritten rewrite_file(const Input& input, const Output& output);

// By field id. A Parquet footer does not have them.
using NanCounts = std::map<std::int64_t, std::int64_t>;
// The parts that are there already, or none unless all are.
std::vector<DataFile> find_all_written(const Output& output, const std::vector<NanCounts>& nans = {});
// A Parquet file with field ids, as its footer tells of it.
DataFile describe_copy(std::string path, std::uint64_t size, Footer footer);

// Says how the files differ from what rewrite_file makes of the input; nothing if they have the same rows.
std::optional<std::string> compare_rows(const Input& input, const Storage& storage,
                                        std::span<const FilePointer> files);

}  // namespace serac::rewrite
