#pragma once

#include "iceberg/write/data_file.h"
#include "iceberg/write/row.h"

namespace serac {

// Makes one Parquet file, in memory, of rows as iceberg/write/row.h has them. For one thread.
class ParquetWriter {
 public:
  explicit ParquetWriter(std::vector<RowColumn> columns);
  ~ParquetWriter();

  // Throws kRefused for a null in a required column, after which the writer is of no use.
  void add(std::string_view row);
  std::int64_t rows() const;
  // What it holds, written or waiting.
  std::uint64_t bytes() const;

  // Stores the file, and returns `file` with its size, rows and metrics.
  DataFile finish(DataFile file, Storage& storage);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace serac
