#include "rewrite/batches.h"

#include <arrow/array/concatenate.h>
#include <arrow/builder.h>
#include <arrow/compute/api_vector.h>
#include <arrow/datum.h>
#include <arrow/extension/uuid.h>
#include <arrow/util/key_value_metadata.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>
#include <thread>

#include "base/stop.h"
#include "rewrite/convert.h"

namespace serac::rewrite {
namespace {

void add_leaves(const parquet::arrow::SchemaField& field, std::vector<int>& leaves) {
  if (field.is_leaf()) leaves.push_back(field.column_index);
  for (const parquet::arrow::SchemaField& child : field.children) add_leaves(child, leaves);
}

bool holds_map(const arrow::DataType& type) {
  return type.id() == arrow::Type::MAP ||
         std::ranges::any_of(type.fields(), [](const auto& field) { return holds_map(*field->type()); });
}

ArrayPointer filtered(const ArrayPointer& array, const std::shared_ptr<arrow::BooleanArray>& mask) {
  if (!holds_map(*array->type())) return value_of(arrow::compute::Filter(array, mask)).make_array();
  // Arrow's filter aborts on a map, taking its keys for ones that may be null.
  arrow::ArrayVector runs{array->Slice(0, 0)};
  for (std::int64_t end = 0; end < mask->length(); ++end) {
    const std::int64_t start = end;
    while (end < mask->length() && mask->Value(end)) ++end;
    if (end > start) runs.push_back(array->Slice(start, end - start));
  }
  return value_of(arrow::Concatenate(runs));
}

StoredBatch valid_rows_of(const StoredBatch& events, const ValidWrites& valid) {
  const auto& operations = static_cast<const arrow::Int64Array&>(*events.columns.at(kOperation));
  const auto& writes = static_cast<const arrow::Int64Array&>(*events.columns.at(kCurrentWrite));
  arrow::BooleanBuilder chosen;
  for (std::int64_t row = 0; row < events.rows; ++row) {
    if (operations.Value(row) != 0)
      fail(Fault::kRefused, "it has updates in the format of Hive 2; run a major compaction");
    check(chosen.Append(valid.has(writes.Value(row))));
  }
  ArrayPointer rows = events.columns.at(kRow);
  if (const auto mask = std::static_pointer_cast<arrow::BooleanArray>(value_of(chosen.Finish()));
      mask->false_count() > 0)
    rows = filtered(rows, mask);
  return {rows->length(), static_cast<const arrow::StructArray&>(*rows).fields()};
}

bool has_timestamp(const Column& column) {
  return column.type.kind == Primitive::kTimestamp || column.type.kind == Primitive::kTimestampTz ||
         std::ranges::any_of(column.children, has_timestamp);
}

// `first` is the batch's place in its file.
StoredBatch chosen_rows_of(StoredBatch batch, std::int64_t first, const std::string& chosen) {
  if (chosen.empty()) return batch;
  if (first + batch.rows > std::ssize(chosen) * 8)
    fail(Fault::kDamaged, "it has more rows than its footer says");
  const auto mask = std::make_shared<arrow::BooleanArray>(batch.rows, std::make_shared<arrow::Buffer>(chosen),
                                                          nullptr, 0, first);
  if (mask->true_count() == batch.rows) return batch;
  batch.rows = mask->true_count();
  for (ArrayPointer& column : batch.columns) {
    if (column) column = filtered(in_plain_form(column), mask);
  }
  return batch;
}

void read_stored(const Input& input, const StoredVisitor& visit) {
  std::set<std::size_t> wanted;
  for (const Column& column : input.columns) {
    if (column.source) wanted.insert(*column.source);
  }
  if (input.format == FileFormat::kAvro) return read_avro(input, wanted, visit);
  const arrow::TimeUnit::type unit = input.reads_nanoseconds ? arrow::TimeUnit::NANO : arrow::TimeUnit::MICRO;
  read_stored_file(*input.store, input.path, input.size, [&](const File& file) {
    if (const std::optional<ValidWrites>& valid = input.events)
      return read_orc(file, {kOperation, kCurrentWrite, kRow}, unit,
                      [&](const StoredBatch& events) { visit(valid_rows_of(events, *valid)); });
    // Some column must count the rows.
    if (wanted.empty()) wanted.insert(0);
    if (input.format == FileFormat::kParquet) return read_parquet(file, wanted, unit, visit);
    input.format == FileFormat::kOrc ? read_orc(file, wanted, unit, visit) : read_text(file, input, visit);
  });
}

}  // namespace

Semaphore::Permit take_turn() {
  static Semaphore turns(std::clamp(std::thread::hardware_concurrency(), 2U, 8U));
  return turns.acquire();
}

ValueType Column::written_type() const {
  if (hash_key.empty()) return type;
  return {type.kind == Primitive::kInt || type.kind == Primitive::kLong ? Primitive::kLong
                                                                        : Primitive::kString};
}

std::shared_ptr<arrow::DataType> primitive_type(const Column& column) {
  const ValueType& type = column.type;
  switch (type.kind) {
    case Primitive::kBoolean:
      return arrow::boolean();
    case Primitive::kInt:
      return arrow::int32();
    case Primitive::kLong:
      return arrow::int64();
    case Primitive::kFloat:
      return arrow::float32();
    case Primitive::kDouble:
      return arrow::float64();
    case Primitive::kDate:
      return arrow::date32();
    case Primitive::kTimestamp:
      return arrow::timestamp(arrow::TimeUnit::MICRO);
    case Primitive::kTimestampTz:
      return arrow::timestamp(arrow::TimeUnit::MICRO, "UTC");
    case Primitive::kString:
      return arrow::utf8();
    case Primitive::kBinary:
      return column.fixed_length > 0 ? arrow::fixed_size_binary(column.fixed_length) : arrow::binary();
    case Primitive::kTime:
      return arrow::time64(arrow::TimeUnit::MICRO);
    case Primitive::kUuid:
      return arrow::extension::uuid();
    default:
      return arrow::decimal128(type.precision, type.scale);
  }
}

std::shared_ptr<arrow::Field> arrow_field(const Column& column, bool is_nullable) {
  std::shared_ptr<arrow::DataType> type;
  if (column.kind.empty())
    type = primitive_type(column.hash_key.empty() ? column : Column{.type = column.written_type()});
  if (column.kind == "struct") type = arrow::struct_(arrow_schema(column.children)->fields());
  if (column.kind == "list") type = arrow::list(arrow_field(column.children.at(0)));
  if (column.kind == "map")
    type = std::make_shared<arrow::MapType>(arrow_field(column.children.at(0), false),
                                            arrow_field(column.children.at(1)));
  return arrow::field(column.name, type, is_nullable,
                      arrow::key_value_metadata({"PARQUET:field_id"}, {std::to_string(column.id)}));
}

std::shared_ptr<arrow::Schema> arrow_schema(const std::vector<Column>& columns) {
  arrow::FieldVector fields;
  fields.reserve(columns.size());
  for (const Column& column : columns) fields.push_back(arrow_field(column));
  return arrow::schema(std::move(fields));
}

void read_parquet(const File& file, const std::set<std::size_t>& wanted, arrow::TimeUnit::type unit,
                  const StoredVisitor& visit) {
  parquet::ArrowReaderProperties properties;
  properties.set_batch_size(kBatchRows);
  properties.set_coerce_int96_timestamp_unit(unit);
  const std::unique_ptr<parquet::arrow::FileReader> reader = open_parquet(file, properties, 1 << 20);
  const std::vector<parquet::arrow::SchemaField>& fields = reader->manifest().schema_fields;
  std::vector<int> leaves;
  for (const std::size_t place : wanted) add_leaves(fields.at(place), leaves);
  for (int group = 0; group < reader->num_row_groups(); ++group) {
    const auto batches = value_of(reader->GetRecordBatchReader({group}, leaves));
    while (const std::shared_ptr<arrow::RecordBatch> batch = value_of(batches->Next())) {
      StoredBatch stored{batch->num_rows(), arrow::ArrayVector(fields.size())};
      for (int index = 0; const std::size_t place : wanted) stored.columns[place] = batch->column(index++);
      visit(stored);
    }
  }
}

void read_input(const Input& input, const std::function<void(const arrow::RecordBatch&)>& visit,
                bool* has_changed) {
  const std::shared_ptr<arrow::Schema> schema = arrow_schema(input.columns);
  std::vector<Column> columns = input.columns;
  // The text reader has applied each type's rules.
  const bool is_converted = input.format == FileFormat::kOther;
  bool is_changed = false;
  while_reading(input.path, [&] {
    std::int64_t position = 0;
    read_stored(input, [&](const StoredBatch& whole) {
      throw_if_stopped();
      const StoredBatch stored =
          chosen_rows_of(whole, std::exchange(position, position + whole.rows), input.chosen);
      arrow::ArrayVector arrays;
      for (int index = 0; Column& column : columns) {
        const ArrayPointer source = column.source ? stored.columns.at(*column.source) : nullptr;
        const std::shared_ptr<arrow::DataType>& type = schema->field(index++)->type();
        arrays.push_back(is_converted && source ? source
                                                : convert(source, stored.rows, column, type, is_changed));
      }
      if (stored.rows > 0) visit(*arrow::RecordBatch::Make(schema, stored.rows, std::move(arrays)));
    });
  });
  if (has_changed != nullptr) *has_changed = is_changed;
}

bool changes_values(const Input& input) {
  bool has_changed = false;
  read_input(input, [](const arrow::RecordBatch&) {}, &has_changed);
  if (has_changed || input.reads_nanoseconds || !std::ranges::any_of(input.columns, has_timestamp))
    return has_changed;
  Input finer = input;
  finer.reads_nanoseconds = true;
  return changes_values(finer);
}

}  // namespace serac::rewrite
