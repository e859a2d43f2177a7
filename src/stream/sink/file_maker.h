#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "iceberg/columnar/parquet_writer.h"
#include "iceberg/write/data_file.h"
#include "storage/storage.h"
#include "stream/sink/shape.h"

namespace serac::stream {

// Names a table's new files, and removes those that never get as far as a commit. Thread-safe.
class FileMaker {
 public:
  FileMaker(const Json& metadata, Shape rows, Storage store);
  ~FileMaker();
  FileMaker(const FileMaker&) = delete;
  FileMaker& operator=(const FileMaker&) = delete;

  std::string new_path(std::string_view suffix);
  // To be called before a commit that names `files`, which then stay whatever its outcome.
  void hand_over(const std::vector<FilePointer>& files);
  // Takes over the files that `earlier` has not handed over.
  void succeed(FileMaker& earlier);

  const Shape shape;
  Storage storage;
  const std::int64_t spec_id;
  const std::vector<PartitionField> partition_fields;
  const bool writes_vectors;

 private:
  const std::string folder_;
  std::mutex mutex_;
  Strings fresh_;
};

// Sorts rows into their partitions' files. For one thread.
class RowWriter {
 public:
  explicit RowWriter(FileMaker& maker);

  void add(std::string_view row);
  std::vector<FilePointer> finish();

 private:
  using Writers = std::map<Partition, std::unique_ptr<ParquetWriter>>;

  void close(Writers::iterator open);
  void make_room();

  FileMaker& maker_;
  std::vector<std::size_t> sources_;  // The column of each partition field.
  std::vector<Cell> cells_;
  Partition partition_;
  Writers open_;
  std::uint64_t unweighed_bytes_ = 0;
  std::vector<FilePointer> written_;
};

}  // namespace serac::stream
