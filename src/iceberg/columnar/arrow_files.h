#pragma once

// For this folder and the rewriter alone: it brings Arrow's headers.

#include <arrow/io/type_fwd.h>
#include <arrow/result.h>
#include <arrow/type_fwd.h>
#include <parquet/type_fwd.h>

#include <functional>
#include <memory>

#include "base/error.h"
#include "iceberg/position_deletes.h"

namespace serac {

// Throws kDamaged for a failure, or kRefused if it is for want of a feature or of memory.
void check(const arrow::Status& status);

template <typename T>
T value_of(arrow::Result<T> result) {
  check(result.status());
  return std::move(result).ValueUnsafe();
}

// The id that Iceberg stores with a column in either format.
std::optional<int> field_id_of(const arrow::Field& column);

// The reader works on the calling thread, and checks the pages' checksums.
std::unique_ptr<parquet::arrow::FileReader> open_parquet(
    const std::shared_ptr<arrow::io::RandomAccessFile>& file, parquet::ArrowReaderProperties properties,
    std::int64_t column_buffer_bytes);

// Reads a Parquet or ORC file in batches.
class ColumnarReader {
 public:
  ColumnarReader(const std::shared_ptr<arrow::io::RandomAccessFile>& file, FileFormat file_format);
  // `bytes` must outlive the reader.
  ColumnarReader(const Spool& bytes, FileFormat file_format);
  ~ColumnarReader();

  std::shared_ptr<arrow::Schema> schema() const;
  // Null at the end.
  std::shared_ptr<arrow::RecordBatch> next();
  // Offsets of the row groups or stripes, and for Parquet the size of each column.
  DeleteFileFacts layout() const;

  // Writes the batches that `produce` yields, with this file's schema, codec and metadata.
  using Sink = std::function<void(const arrow::RecordBatch&)>;
  Spool write_alike(const std::function<void(const Sink&)>& produce) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// Runs `read` on the file. Arrow words a store's failure as its own, and this throws the store's.
void read_stored_file(const Store& store, const std::string& path, std::uint64_t size,
                      const std::function<void(const std::shared_ptr<arrow::io::RandomAccessFile>&)>& read);

std::shared_ptr<arrow::io::RandomAccessFile> open_stored_file(const Store& store, std::string path,
                                                              std::uint64_t size);

}  // namespace serac
