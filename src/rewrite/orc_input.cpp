#include <arrow/buffer_builder.h>
#include <arrow/builder.h>
#include <arrow/io/interfaces.h>
#include <orc/OrcFile.hh>

#include "rewrite/batches.h"

#include "iceberg/columnar/orc_options.h"

// Arrow's own reader of ORC goes by nanoseconds, which end in 1677 and 2262.

namespace serac::rewrite {
namespace {

class OrcStream : public orc::InputStream {
 public:
  explicit OrcStream(File file) : file_(std::move(file)) {}

  std::uint64_t getLength() const override { return static_cast<std::uint64_t>(value_of(file_->GetSize())); }
  std::uint64_t getNaturalReadSize() const override { return 512 * 1024UL; }
  const std::string& getName() const override { return name_; }
  void read(void* out, std::uint64_t length, std::uint64_t offset) override {
    const auto count = static_cast<std::int64_t>(length);
    if (value_of(file_->ReadAt(static_cast<std::int64_t>(offset), count, out)) != count)
      fail(Fault::kDamaged, "it is cut short");
  }

 private:
  const File file_;
  const std::string name_ = "the file";
};

template <typename Builder, typename ValueAt>
ArrayPointer build(Builder builder, const orc::ColumnVectorBatch& batch, std::uint64_t rows,
                   const ValueAt& value_at) {
  check(builder.Reserve(static_cast<std::int64_t>(rows)));
  for (std::uint64_t row = 0; row < rows; ++row)
    !batch.hasNulls || batch.notNull[row] != 0 ? builder.UnsafeAppend(value_at(row))
                                               : builder.UnsafeAppendNull();
  return value_of(builder.Finish());
}

template <typename Builder, typename Batch>
ArrayPointer build_numbers(const orc::ColumnVectorBatch& batch, std::uint64_t rows) {
  const auto* numbers = dynamic_cast<const Batch&>(batch).data.data();
  return build(Builder(), batch, rows,
               [&](std::uint64_t row) { return static_cast<Builder::value_type>(numbers[row]); });
}

template <typename Builder>
ArrayPointer build_texts(const orc::ColumnVectorBatch& batch, std::uint64_t rows) {
  const auto& texts = dynamic_cast<const orc::StringVectorBatch&>(batch);
  std::int64_t bytes = 0;
  for (std::uint64_t row = 0; row < rows; ++row)
    bytes += !batch.hasNulls || batch.notNull[row] != 0 ? texts.length[row] : 0;
  Builder builder;
  check(builder.ReserveData(bytes));
  return build(std::move(builder), batch, rows, [&](std::uint64_t row) {
    return std::string_view(texts.data[row], static_cast<std::size_t>(texts.length[row]));
  });
}

ArrayPointer build_decimals(const orc::Type& type, const orc::ColumnVectorBatch& batch, std::uint64_t rows) {
  const auto precision = static_cast<int>(type.getPrecision() == 0 ? 38 : type.getPrecision());
  if (const auto* small = dynamic_cast<const orc::Decimal64VectorBatch*>(&batch))
    return build(arrow::Decimal128Builder(arrow::decimal128(precision, small->scale)), batch, rows,
                 [&](std::uint64_t row) { return arrow::Decimal128(small->values[row]); });
  const auto& large = dynamic_cast<const orc::Decimal128VectorBatch&>(batch);
  return build(arrow::Decimal128Builder(arrow::decimal128(precision, large.scale)), batch, rows,
               [&](std::uint64_t row) {
                 orc::Int128 value = large.values[row];
                 return arrow::Decimal128(value.getHighBits(), value.getLowBits());
               });
}

ArrayPointer build_timestamps(const orc::ColumnVectorBatch& batch, std::uint64_t rows,
                              arrow::TimeUnit::type unit) {
  const auto& times = dynamic_cast<const orc::TimestampVectorBatch&>(batch);
  const std::int64_t step = unit == arrow::TimeUnit::NANO ? 1 : 1000;
  return build(arrow::TimestampBuilder(arrow::timestamp(unit), arrow::default_memory_pool()), batch, rows,
               [&](std::uint64_t row) {
                 std::int64_t time = 0;
                 if (__builtin_mul_overflow(times.data[row], 1'000'000'000 / step, &time) ||
                     __builtin_add_overflow(time, times.nanoseconds[row] / step, &time))
                   fail(Fault::kRefused, "it has a time that is too far off");
                 return time;
               });
}

ArrayPointer nested(const std::shared_ptr<arrow::DataType>& type, const orc::ColumnVectorBatch& batch,
                    std::uint64_t rows, const std::int64_t* offsets, const arrow::ArrayVector& children) {
  arrow::TypedBufferBuilder<bool> present;
  for (std::uint64_t row = 0; row < rows; ++row)
    check(present.Append(!batch.hasNulls || batch.notNull[row] != 0));
  arrow::BufferVector buffers{value_of(present.Finish())};
  if (offsets != nullptr)
    buffers.push_back(arrow::Buffer::FromVector(std::vector<std::int32_t>(offsets, offsets + rows + 1)));
  auto data = arrow::ArrayData::Make(type, static_cast<std::int64_t>(rows), std::move(buffers));
  for (const ArrayPointer& child : children) data->child_data.push_back(child->data());
  return arrow::MakeArray(data);
}

ArrayPointer to_array(const orc::Type& type, const orc::ColumnVectorBatch& batch, std::uint64_t rows,
                      arrow::TimeUnit::type unit);

ArrayPointer build_nested(const orc::Type& type, const orc::ColumnVectorBatch& batch, std::uint64_t rows,
                          arrow::TimeUnit::type unit) {
  if (const auto* list = dynamic_cast<const orc::ListVectorBatch*>(&batch)) {
    const ArrayPointer elements =
        to_array(*type.getSubtype(0), *list->elements, static_cast<std::uint64_t>(list->offsets[rows]), unit);
    return nested(arrow::list(elements->type()), batch, rows, list->offsets.data(), {elements});
  }
  if (const auto* map = dynamic_cast<const orc::MapVectorBatch*>(&batch)) {
    const auto count = static_cast<std::uint64_t>(map->offsets[rows]);
    const ArrayPointer keys = to_array(*type.getSubtype(0), *map->keys, count, unit);
    const ArrayPointer values = to_array(*type.getSubtype(1), *map->elements, count, unit);
    if (keys->null_count() > 0)
      fail(Fault::kRefused, "it has a map with a null key, which Iceberg cannot hold");
    const std::shared_ptr<arrow::DataType> map_type = arrow::map(keys->type(), values->type());
    const auto entries =
        value_of(arrow::StructArray::Make({keys, values}, map_type->field(0)->type()->fields()));
    return nested(map_type, batch, rows, map->offsets.data(), {entries});
  }
  arrow::ArrayVector children;
  arrow::FieldVector fields;
  for (const orc::ColumnVectorBatch* field : dynamic_cast<const orc::StructVectorBatch&>(batch).fields) {
    children.push_back(to_array(*type.getSubtype(fields.size()), *field, rows, unit));
    fields.push_back(arrow::field(type.getFieldName(fields.size()), children.back()->type()));
  }
  return nested(arrow::struct_(fields), batch, rows, nullptr, children);
}

ArrayPointer to_array(const orc::Type& type, const orc::ColumnVectorBatch& batch, std::uint64_t rows,
                      arrow::TimeUnit::type unit) {
  switch (type.getKind()) {
    case orc::BOOLEAN:
      return build_numbers<arrow::BooleanBuilder, orc::LongVectorBatch>(batch, rows);
    case orc::BYTE:
    case orc::SHORT:
    case orc::INT:
    case orc::LONG:
      return build_numbers<arrow::Int64Builder, orc::LongVectorBatch>(batch, rows);
    case orc::DATE:
      return build_numbers<arrow::Date32Builder, orc::LongVectorBatch>(batch, rows);
    case orc::FLOAT:
      return build_numbers<arrow::FloatBuilder, orc::DoubleVectorBatch>(batch, rows);
    case orc::DOUBLE:
      return build_numbers<arrow::DoubleBuilder, orc::DoubleVectorBatch>(batch, rows);
    case orc::STRING:
    case orc::VARCHAR:
    case orc::CHAR:
    case orc::BINARY:
      return build_texts<arrow::BinaryBuilder>(batch, rows);
    case orc::DECIMAL:
      return build_decimals(type, batch, rows);
    case orc::TIMESTAMP:
    case orc::TIMESTAMP_INSTANT:
      return build_timestamps(batch, rows, unit);
    case orc::LIST:
    case orc::MAP:
    case orc::STRUCT:
      return build_nested(type, batch, rows, unit);
    default:
      // No table's column is made from it.
      return std::make_shared<arrow::NullArray>(static_cast<std::int64_t>(rows));
  }
}

}  // namespace

void read_orc(const File& file, const std::set<std::size_t>& wanted, arrow::TimeUnit::type unit,
              const StoredVisitor& visit) {
  const std::unique_ptr<orc::Reader> reader =
      orc::createReader(std::make_unique<OrcStream>(file), quiet_orc_options());
  orc::RowReaderOptions options;
  options.include(std::list<std::uint64_t>(wanted.begin(), wanted.end()));
  const std::unique_ptr<orc::RowReader> rows = reader->createRowReader(options);
  const std::unique_ptr<orc::ColumnVectorBatch> batch = rows->createRowBatch(kBatchRows);
  while (rows->next(*batch)) {
    const std::vector<orc::ColumnVectorBatch*>& fields =
        dynamic_cast<const orc::StructVectorBatch&>(*batch).fields;
    StoredBatch stored{static_cast<std::int64_t>(batch->numElements),
                       arrow::ArrayVector(reader->getType().getSubtypeCount())};
    for (std::size_t index = 0; const std::size_t place : wanted) {
      stored.columns.at(place) =
          to_array(*rows->getSelectedType().getSubtype(index), *fields.at(index), batch->numElements, unit);
      ++index;
    }
    visit(stored);
  }
}

}  // namespace serac::rewrite
