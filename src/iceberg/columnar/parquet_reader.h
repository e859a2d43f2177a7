#pragma once

#include <functional>

#include "iceberg/write/data_file.h"
#include "iceberg/write/row.h"

namespace serac {

// Reads `columns` of a Parquet file, by their ids, as rows of iceberg/write/row.h. A column that
// the file lacks is null. With `positions`, which must be sorted, it gives those rows alone.
void read_parquet_rows(const Storage& storage, const DataFile& file, const std::vector<RowColumn>& columns,
                       const std::vector<std::int64_t>* positions,
                       const std::function<void(std::int64_t position, std::string_view row)>& take);

}  // namespace serac
