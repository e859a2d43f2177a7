#pragma once

#include <functional>
#include <vector>

#include "stream/sink/live_rows.h"
#include "table/report.h"

namespace serac::stream {

// Visits every row of one side, the same ones each time, from any number of threads.
using RowScan = std::function<void(const RowVisitor&)>;

// Names the keys whose rows the copy lacks, has too many of, or has with other values. It scans both
// sides once, and again if they differ; memory does not grow with their size.
std::vector<Problem> compare_rows(const Shape& shape, const RowScan& source, const RowScan& copy);

}  // namespace serac::stream
