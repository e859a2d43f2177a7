#include "rewrite/output.h"

#include <arrow/io/memory.h>
#include <arrow/util/byte_size.h>
#include <parquet/arrow/writer.h>
#include <cmath>

#include "base/bytes.h"
#include "base/hash.h"
#include "rewrite/batches.h"

namespace serac::rewrite {
namespace {

// A row group waits in memory, encoded, and so does its file.
constexpr std::int64_t kRawBytesPerGroup = 64 * kMiB;
constexpr std::int64_t kBytesBeforeLastGroup = 32 * kMiB;

template <typename Real>
std::int64_t count_nans(const arrow::Array& array) {
  const Real* numbers = array.data()->GetValues<Real>(1);
  std::int64_t count = 0;
  for (std::int64_t row = 0; row < array.length(); ++row)
    count += std::isnan(numbers[row]) && array.IsValid(row) ? 1 : 0;
  return count;
}

void add_metrics(const std::vector<FileColumn>& columns, const NanCounts& nans,
                 std::vector<ColumnMetrics>& all) {
  for (const FileColumn& column : columns) {
    if (column.type == "struct") add_metrics(column.children, nans, all);
    const std::optional<ValueType> type = ValueType::parse(column.type);
    if (!type || !column.id || !column.metrics.values) continue;
    ColumnMetrics& metrics = all.emplace_back(column.metrics);
    metrics.id = *column.id;
    if (const auto found = nans.find(metrics.id); found != nans.end()) metrics.nans = found->second;
    // Spark takes NaN for the greatest number.
    if (type->is_real() && metrics.nans != 0) metrics.upper.reset();
    normalize_bounds(*type, metrics);
  }
}

DataFile describe_output(std::string path, std::uint64_t size, Footer footer, const NanCounts& nans) {
  DataFile file{.path = std::move(path),
                .size = size,
                .rows = footer.rows,
                .split_offsets = std::move(footer.split_offsets)};
  add_metrics(footer.columns, nans, file.metrics);
  return file;
}

std::optional<DataFile> find_written(const Storage& storage, const std::string& path, const NanCounts& nans) {
  const std::optional<FileInfo> info = storage.stat(path);
  if (!info) return std::nullopt;
  return describe_output(path, info->size, read_footer(storage.at(path), path, info->size), nans);
}

class PartWriter {
 public:
  PartWriter(const Input& input, const Output& output) : columns_(input.columns), output_(output) { open(); }

  void add(const arrow::RecordBatch& batch) {
    if (group_bytes_ >= kRawBytesPerGroup) start_group();
    check(writer_->WriteRecordBatch(batch));
    group_bytes_ += arrow::util::TotalBufferSize(batch);
    for (int index = 0; const Column& column : columns_) {
      const arrow::Array& array = *batch.column(index++);
      if (column.kind.empty() && column.written_type().is_real())
        nans_[column.id] +=
            column.type.kind == Primitive::kFloat ? count_nans<float>(array) : count_nans<double>(array);
    }
  }

  std::vector<DataFile> finish() {
    close(true);
    return std::move(files_);
  }

 private:
  void start_group() {
    group_bytes_ = 0;
    if (is_last_group_) {
      close(false);
      return open();
    }
    check(writer_->NewBufferedRowGroup());
    is_last_group_ = value_of(stream_->Tell()) >= kBytesBeforeLastGroup;
  }

  void open() {
    // A column that outgrows so small a dictionary gains little by one, and is written much faster without.
    const auto properties = parquet::WriterProperties::Builder()
                                .compression(arrow::Compression::ZSTD)
                                ->compression_level(1)
                                ->dictionary_pagesize_limit(64 * kKiB)
                                ->max_row_group_length(std::numeric_limits<std::int32_t>::max())
                                ->disable_write_page_index()
                                ->enable_store_decimal_as_integer()
                                ->created_by("serac version 1")
                                ->build();
    stream_ = value_of(arrow::io::BufferOutputStream::Create());
    writer_ = value_of(parquet::arrow::FileWriter::Open(*arrow_schema(columns_), arrow::default_memory_pool(),
                                                        stream_, properties));
    nans_.clear();
    is_last_group_ = false;
  }

  void close(bool is_last) {
    check(writer_->Close());
    const std::shared_ptr<arrow::Buffer> buffer = value_of(stream_->Finish());
    const std::string_view bytes(*buffer);
    const std::string path = output_.path_of(files_.size(), is_last);
    output_.storage.replace(path, bytes);
    files_.push_back(describe_output(path, bytes.size(), parse_parquet_footer(bytes), nans_));
  }

  const std::vector<Column>& columns_;
  const Output& output_;
  std::shared_ptr<arrow::io::BufferOutputStream> stream_;
  std::unique_ptr<parquet::arrow::FileWriter> writer_;
  NanCounts nans_;
  std::int64_t group_bytes_ = 0;
  bool is_last_group_ = false;
  std::vector<DataFile> files_;
};

// The same columns, as a rewritten file has them. It lacks those that were added since.
std::vector<Column> as_written(const std::vector<Column>& columns, const std::vector<FileColumn>& stored) {
  std::vector<Column> plain;
  plain.reserve(columns.size());
  for (const Column& column : columns) {
    const auto twin = std::ranges::find(stored, std::optional(static_cast<int>(column.id)), &FileColumn::id);
    const bool is_there = twin != stored.end();
    plain.push_back(
        {.name = column.name,
         .id = column.id,
         .kind = column.kind,
         .type = column.written_type(),
         .children = as_written(column.children, is_there ? twin->children : std::vector<FileColumn>{}),
         .source = is_there ? std::optional<std::size_t>(twin - stored.begin()) : std::nullopt,
         .fixed_length = column.hash_key.empty() ? column.fixed_length : 0});
  }
  return plain;
}

// Of each column's values in order, however they are cut into batches.
class Digest {
 public:
  void add(const arrow::RecordBatch& batch) {
    rows += batch.num_rows();
    sums.resize(static_cast<std::size_t>(batch.num_columns()));
    for (std::size_t index = 0; index < sums.size(); ++index) {
      const arrow::Array& array = *batch.column(static_cast<int>(index));
      for (std::int64_t row = 0; row < array.length(); ++row) add_value(array, row, sums[index]);
    }
  }

  std::int64_t rows = 0;
  std::vector<std::uint64_t> sums;

 private:
  static void mix(std::uint64_t& sum, std::uint64_t number) {
    sum = std::rotl((sum ^ number) * 0x9e3779b97f4a7c15ULL, 29) + 1;
  }

  static void add_value(const arrow::Array& array, std::int64_t row, std::uint64_t& sum) {
    mix(sum, array.IsNull(row) ? 0 : 1);
    if (array.IsNull(row)) return;
    const arrow::Type::type kind = array.type_id();
    if (kind == arrow::Type::STRUCT) {
      for (const ArrayPointer& field : static_cast<const arrow::StructArray&>(array).fields())
        add_value(*field, row, sum);
    } else if (kind == arrow::Type::LIST || kind == arrow::Type::MAP) {
      const auto& list = static_cast<const arrow::ListArray&>(array);
      mix(sum, static_cast<std::uint64_t>(list.value_length(row)));
      for (std::int64_t at = list.value_offset(row); at < list.value_offset(row + 1); ++at)
        add_value(*list.values(), at, sum);
    } else if (kind == arrow::Type::BOOL) {
      mix(sum, static_cast<const arrow::BooleanArray&>(array).Value(row) ? 1 : 0);
    } else if (arrow::is_binary_like(kind)) {
      mix(sum, hash128(static_cast<const arrow::BinaryArray&>(array).GetView(row)).low);
    } else {
      const int width = array.type()->byte_width();
      mix(sum, hash128({array.data()->GetValues<char>(1, (array.offset() + row) * width),
                        static_cast<std::size_t>(width)})
                   .low);
    }
  }
};

}  // namespace

DataFile describe_copy(std::string path, std::uint64_t size, Footer footer) {
  return describe_output(std::move(path), size, std::move(footer), {});
}

std::vector<DataFile> find_all_written(const Output& output, const std::vector<NanCounts>& nans) {
  for (std::vector<DataFile> files;;) {
    const std::size_t part = files.size();
    const NanCounts counts = part < nans.size() ? nans[part] : NanCounts{};
    std::optional<DataFile> file = find_written(output.storage, output.path_of(part, true), counts);
    const bool is_last = file.has_value();
    if (!file) file = find_written(output.storage, output.path_of(part, false), counts);
    if (!file) return {};
    files.push_back(std::move(*file));
    if (is_last) return files;
  }
}

Rewritten rewrite_file(const Input& input, const Output& output) {
  if (std::vector<DataFile> files = output.replaces ? std::vector<DataFile>{} : find_all_written(output);
      !files.empty())
    return {std::move(files), false};
  const Semaphore::Permit turn = take_turn();
  PartWriter writer(input, output);
  read_input(input, [&](const arrow::RecordBatch& batch) { writer.add(batch); });
  return {writer.finish()};
}

std::optional<std::string> compare_rows(const Input& input, const Storage& storage,
                                        std::span<const FilePointer> files) {
  const Semaphore::Permit turn = take_turn();
  Digest wanted;
  read_input(input, [&](const arrow::RecordBatch& batch) { wanted.add(batch); });
  Digest found;
  try {
    for (const FilePointer& file : files) {
      const Store& store = storage.at(file->path);
      const Footer footer = read_footer(store, file->path, file->size);
      read_input(
          {&store, file->path, file->size, FileFormat::kParquet, as_written(input.columns, footer.columns)},
          [&](const arrow::RecordBatch& batch) { found.add(batch); });
    }
  } catch (const Error& error) {
    if (error.fault() != Fault::kDamaged) throw;
    return format("it cannot be read: {}", error.what());
  }
  if (found.rows != wanted.rows)
    return format("it has {} rows, and {} has {}", found.rows, input.path, wanted.rows);
  for (std::size_t index = 0; index < wanted.sums.size(); ++index) {
    if (found.sums[index] != wanted.sums[index])
      return format("its column {} differs from that of {}", input.columns[index].name, input.path);
  }
  return std::nullopt;
}

}  // namespace serac::rewrite
