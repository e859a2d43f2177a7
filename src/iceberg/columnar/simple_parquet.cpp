#include "iceberg/columnar/simple_parquet.h"

#include <arrow/array/builder_binary.h>
#include <arrow/array/builder_primitive.h>
#include <arrow/record_batch.h>
#include <arrow/util/key_value_metadata.h>

#include "iceberg/columnar/arrow_files.h"

namespace serac {
namespace {

template <typename Builder, typename Values>
std::shared_ptr<arrow::Array> array_of(const Values& values) {
  Builder builder;
  check(builder.AppendValues(values));
  return value_of(builder.Finish());
}

}  // namespace

std::string write_simple_parquet(const std::vector<SimpleColumn>& columns) {
  arrow::FieldVector fields;
  arrow::ArrayVector arrays;
  for (const SimpleColumn& column : columns) {
    const auto* texts = std::get_if<Strings>(&column.values);
    arrays.push_back(texts != nullptr ? array_of<arrow::StringBuilder>(*texts)
                                      : array_of<arrow::Int64Builder>(std::get<0>(column.values)));
    fields.push_back(
        arrow::field(column.name, arrays.back()->type(), /*nullable=*/false,
                     arrow::key_value_metadata({"PARQUET:field_id"}, {std::to_string(column.field_id)})));
  }
  return write_parquet(*arrow::RecordBatch::Make(arrow::schema(fields), arrays.at(0)->length(), arrays));
}

}  // namespace serac
