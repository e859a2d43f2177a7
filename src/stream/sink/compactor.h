#pragma once

#include "base/thread_pool.h"
#include "stream/sink/live_rows.h"

namespace serac::stream {

// Rewrites the files in which enough rows are dead, or with `leave_no_deletes` any row, and merges
// small data and delete files. One call does a bounded part of what can wait.
void compact(LiveRows& rows, FileMaker& maker, bool leave_no_deletes, ThreadPool& pool);

}  // namespace serac::stream
