#pragma once

#include <functional>
#include <string>

#include "base/thread_pool.h"
#include "stream/sink/change_batch.h"
#include "stream/sink/live_rows.h"

namespace serac::stream {

// Completes a row that has unchanged cells, and whose earlier version the table lacks.
using Restorer = std::function<std::string(std::string_view partial_row)>;

// Marks the rows that `batch` replaces as dead, and writes its own to new files.
void apply_batch(const ChangeBatch& batch, LiveRows& rows, FileMaker& maker, ThreadPool& pool,
                 const Restorer& restore);

// The rows that apply_batch would leave, without writing. Rows that it would restore are left out.
void scan_with_batch(const ChangeBatch& batch, const LiveRows& rows, const Shape& shape,
                     const Storage& storage, const RowVisitor& visit);

}  // namespace serac::stream
