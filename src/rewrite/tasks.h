#pragma once

#include "rewrite/output.h"
#include "transfer/file_work.h"

namespace serac::rewrite {

// The rewriter's work, done by the calling thread or by Spark as FileWork says. An input must be a file of
// the work's source.

// Where an input's parts go: STEM-0.parquet and so on, up to STEM-N-last.parquet.
struct Parts {
  Storage& storage;  // The work's target.
  std::string stem;  // Only this very input may lead to it.
  std::function<void(const std::string& path)> before_use = [](const std::string&) {};
};

void rewrite_file(FileWork& work, const Input& input, const Parts& parts,
                  const std::function<void(Rewritten, Timing)>& then);
void compare_rows(FileWork& work, const Input& input, std::span<const FilePointer> files,
                  const std::function<void(const std::optional<std::string>&)>& then);

// How a worker does them. It takes the keys of hashes from SERAC_MASK_KEYS.
TaskKinds rewrite_tasks();

}  // namespace serac::rewrite
