#pragma once

#include <vector>

#include "base/thread_pool.h"
#include "stream/sink/change_batch.h"
#include "stream/sink/live_rows.h"

namespace serac::stream {

// A stored row that a batch replaces or removes.
struct Match {
  std::int64_t position = 0;
  const ChangeBatch::Outcome* outcome = nullptr;
};

struct FileMatches {
  LiveFile* file = nullptr;
  std::vector<Match> matches;  // By position.
};

// Goes by hashes of the keys, which it keeps for the next search as far as memory allows. Where it
// finds more rows than the source's changes lead it to expect, it compares the keys themselves.
std::vector<FileMatches> find_replaced_rows(const ChangeBatch& batch, LiveRows& rows, const FileMaker& maker,
                                            ThreadPool& pool);

}  // namespace serac::stream
