#include "iceberg/columnar/arrow_files.h"

#include <arrow/adapters/orc/adapter.h>
#include <arrow/io/file.h>
#include <arrow/io/memory.h>
#include <arrow/record_batch.h>
#include <arrow/util/key_value_metadata.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/writer.h>
#include <parquet/file_reader.h>
#include <parquet/metadata.h>
#include <parquet/schema.h>

#include "iceberg/decode.h"

namespace serac {
namespace {

namespace arrow_orc = arrow::adapters::orc;

constexpr std::int64_t kBatchRows = 16'384;
constexpr std::int64_t kColumnBufferBytes = 8 << 20;

// Reads only the ranges that Arrow asks for, so a few rows of a large file come quickly.
class StoredFile : public arrow::io::RandomAccessFile {
 public:
  StoredFile(const Store& store, std::string path, std::uint64_t size)
      : store_(store), path_(std::move(path)), size_(static_cast<std::int64_t>(size)) {}

  const std::optional<Error>& failure() const { return failure_; }

  arrow::Status Close() override { return arrow::Status::OK(); }
  bool closed() const override { return false; }
  arrow::Result<std::int64_t> GetSize() override { return size_; }
  arrow::Result<std::int64_t> Tell() const override { return position_; }
  arrow::Status Seek(std::int64_t position) override {
    position_ = position;
    return arrow::Status::OK();
  }

  arrow::Result<std::shared_ptr<arrow::Buffer>> Read(std::int64_t count) override {
    std::string bytes;
    const ByteRange range{static_cast<std::uint64_t>(position_), static_cast<std::uint64_t>(count)};
    try {
      if (count > 0) bytes = store_.read(path_, range).bytes;
    } catch (const Error& error) {
      failure_ = error;
      return arrow::Status::IOError(error.what());
    }
    position_ += std::ssize(bytes);
    return arrow::Buffer::FromString(std::move(bytes));
  }

  arrow::Result<std::int64_t> Read(std::int64_t count, void* out) override {
    const auto buffer = Read(count);
    if (!buffer.ok()) return buffer.status();
    std::copy_n((*buffer)->data(), (*buffer)->size(), static_cast<std::uint8_t*>(out));
    return (*buffer)->size();
  }

 private:
  const Store& store_;
  std::string path_;
  std::int64_t size_;
  std::int64_t position_ = 0;
  std::optional<Error> failure_;
};

class SpoolStream : public arrow::io::OutputStream {
 public:
  arrow::Status Close() override { return arrow::Status::OK(); }
  bool closed() const override { return false; }
  arrow::Result<std::int64_t> Tell() const override { return static_cast<std::int64_t>(spool_.size()); }
  using arrow::io::OutputStream::Write;
  arrow::Status Write(const void* data, std::int64_t count) override {
    // Arrow would word a full disk as damage. The failure is thrown once the writer has ended.
    if (!failure_)
      failure_ = failure_of(
          [&] { spool_.append({static_cast<const char*>(data), static_cast<std::size_t>(count)}); });
    return arrow::Status::OK();
  }

  Spool finish() {
    if (failure_) throw Error(*failure_);
    return std::move(spool_);
  }

 private:
  Spool spool_;
  std::optional<Error> failure_;
};

std::shared_ptr<arrow::io::RandomAccessFile> open_spool(const Spool& spool) {
  if (const std::optional<std::string_view> bytes = spool.in_memory())
    return std::make_shared<arrow::io::BufferReader>(std::make_shared<arrow::Buffer>(*bytes));
  return value_of(arrow::io::ReadableFile::Open(spool.path()));
}

using Produce = std::function<void(const ColumnarReader::Sink&)>;

Spool write_parquet_batches(const arrow::Schema& schema, arrow::Compression::type codec,
                            const std::shared_ptr<const arrow::KeyValueMetadata>& metadata,
                            const Produce& produce) {
  const auto stream = std::make_shared<SpoolStream>();
  const auto properties = parquet::WriterProperties::Builder()
                              .compression(codec)
                              ->created_by("serac version 1")
                              ->enable_store_decimal_as_integer()
                              ->build();
  const auto writer =
      value_of(parquet::arrow::FileWriter::Open(schema, arrow::default_memory_pool(), stream, properties));
  produce([&](const arrow::RecordBatch& batch) { check(writer->WriteRecordBatch(batch)); });
  if (metadata) check(writer->AddKeyValueMetadata(metadata));
  check(writer->Close());
  return stream->finish();
}

}  // namespace

void check(const arrow::Status& status) {
  if (!status.ok())
    fail(status.IsNotImplemented() || status.IsOutOfMemory() ? Fault::kRefused : Fault::kDamaged, "{}",
         status.message());
}

std::optional<int> field_id_of(const arrow::Field& column) {
  if (!column.metadata()) return std::nullopt;
  for (const char* key : {"PARQUET:field_id", "iceberg.id"}) {
    if (const auto id = parse_integer(column.metadata()->Get(key).ValueOr("")); id && *id >= 0) {
      return static_cast<int>(*id);
    }
  }
  return std::nullopt;
}

struct ColumnarReader::State {
  std::unique_ptr<parquet::arrow::FileReader> parquet;
  std::unique_ptr<arrow_orc::ORCFileReader> orc;
  std::shared_ptr<arrow::Schema> schema;
  std::shared_ptr<arrow::RecordBatchReader> batches;
};

std::unique_ptr<parquet::arrow::FileReader> open_parquet(
    const std::shared_ptr<arrow::io::RandomAccessFile>& file, parquet::ArrowReaderProperties properties,
    std::int64_t column_buffer_bytes) {
  properties.set_use_threads(false);
  properties.set_pre_buffer(false);
  parquet::ReaderProperties pages;
  pages.set_page_checksum_verification(true);
  // Or else a whole column of a row group would be in memory.
  pages.enable_buffered_stream();
  pages.set_buffer_size(column_buffer_bytes);
  parquet::arrow::FileReaderBuilder builder;
  check(builder.Open(file, pages));
  return value_of(builder.properties(properties)->Build());
}

ColumnarReader::ColumnarReader(const std::shared_ptr<arrow::io::RandomAccessFile>& file,
                               FileFormat file_format)
    : state_(std::make_unique<State>()) {
  if (file_format == FileFormat::kOrc) {
    state_->orc = value_of(arrow_orc::ORCFileReader::Open(file, arrow::default_memory_pool()));
    state_->schema = value_of(state_->orc->ReadSchema());
    state_->batches = value_of(state_->orc->GetRecordBatchReader(kBatchRows, {}));
    return;
  }
  parquet::ArrowReaderProperties properties;
  properties.set_batch_size(kBatchRows);
  properties.set_coerce_int96_timestamp_unit(arrow::TimeUnit::MICRO);
  properties.set_arrow_extensions_enabled(true);
  state_->parquet = open_parquet(file, properties, kColumnBufferBytes);
  check(state_->parquet->GetSchema(&state_->schema));
  state_->batches = value_of(state_->parquet->GetRecordBatchReader());
}

ColumnarReader::ColumnarReader(const Spool& bytes, FileFormat file_format)
    : ColumnarReader(open_spool(bytes), file_format) {}

ColumnarReader::~ColumnarReader() = default;

std::shared_ptr<arrow::Schema> ColumnarReader::schema() const { return state_->schema; }

std::shared_ptr<arrow::RecordBatch> ColumnarReader::next() {
  try {
    return value_of(state_->batches->Next());
  } catch (const Error&) {
    throw;
  } catch (const std::exception& error) {
    fail(Fault::kDamaged, "{}", error.what());
  }
}

DeleteFileFacts ColumnarReader::layout() const {
  DeleteFileFacts facts;
  if (state_->orc) {
    for (std::int64_t stripe = 0; stripe < state_->orc->NumberOfStripes(); ++stripe) {
      facts.split_offsets.push_back(state_->orc->GetStripeInformation(stripe).offset);
    }
    return facts;
  }
  const auto footer = state_->parquet->parquet_reader()->metadata();
  for (int index = 0; index < footer->num_row_groups(); ++index) {
    const auto group = footer->RowGroup(index);
    facts.split_offsets.push_back(group->file_offset());
    for (int column = 0; column < group->num_columns(); ++column) {
      facts.column_sizes[footer->schema()->Column(column)->schema_node()->field_id()] +=
          group->ColumnChunk(column)->total_compressed_size();
    }
  }
  return facts;
}

Spool ColumnarReader::write_alike(const Produce& produce) const {
  if (state_->orc) {
    arrow_orc::WriteOptions options;
    options.compression = state_->orc->GetCompression().ValueOr(arrow::Compression::GZIP);
    const auto stream = std::make_shared<SpoolStream>();
    const auto writer = value_of(arrow_orc::ORCFileWriter::Open(stream.get(), options));
    // ORC's writer learns the schema from the first batch.
    check(writer->Write(*value_of(arrow::RecordBatch::MakeEmpty(state_->schema))));
    produce([&](const arrow::RecordBatch& batch) { check(writer->Write(batch)); });
    check(writer->Close());
    return stream->finish();
  }
  const auto footer = state_->parquet->parquet_reader()->metadata();
  arrow::Compression::type codec = arrow::Compression::ZSTD;
  if (footer->num_row_groups() > 0) codec = footer->RowGroup(0)->ColumnChunk(0)->compression();
  return write_parquet_batches(*state_->schema, codec, footer->key_value_metadata(), produce);
}

void read_stored_file(const Store& store, const std::string& path, std::uint64_t size,
                      const std::function<void(const std::shared_ptr<arrow::io::RandomAccessFile>&)>& read) {
  const auto file = std::make_shared<StoredFile>(store, path, size);
  try {
    read(file);
  } catch (const Error& error) {
    throw file->failure().value_or(error);
  } catch (const std::exception& error) {
    throw file->failure().value_or(Error(Fault::kDamaged, error.what()));
  }
}

std::int64_t decode_columnar_file(const Store& store, const std::string& path, std::uint64_t size,
                                  FileFormat file_format) {
  std::int64_t rows = 0;
  read_stored_file(store, path, size, [&](const auto& file) {
    ColumnarReader reader(file, file_format);
    while (const auto batch = reader.next()) rows += batch->num_rows();
  });
  return rows;
}

std::shared_ptr<arrow::io::RandomAccessFile> open_stored_file(const Store& store, std::string path,
                                                              std::uint64_t size) {
  return std::make_shared<StoredFile>(store, std::move(path), size);
}

}  // namespace serac
