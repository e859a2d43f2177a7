#include <arrow/util/key_value_metadata.h>
#include <parquet/metadata.h>
#include <parquet/schema.h>
#include <parquet/statistics.h>

#include "base/bytes.h"
#include "base/error.h"
#include "base/text.h"
#include "iceberg/columnar/footer.h"
#include "iceberg/write/literals.h"

namespace serac {
namespace {

namespace schema = parquet::schema;
using Physical = parquet::Type;

bool has_unit(const parquet::LogicalType& logical, parquet::LogicalType::TimeUnit::unit unit) {
  if (logical.is_time()) return dynamic_cast<const parquet::TimeLogicalType&>(logical).time_unit() == unit;
  return logical.is_timestamp() &&
         dynamic_cast<const parquet::TimestampLogicalType&>(logical).time_unit() == unit;
}

std::string primitive_name(const schema::PrimitiveNode& node) {
  const parquet::LogicalType& logical = *node.logical_type();
  if (logical.is_decimal())
    return ValueType{Primitive::kDecimal, node.decimal_metadata().precision, node.decimal_metadata().scale}
        .name();
  if (has_unit(logical, parquet::LogicalType::TimeUnit::NANOS)) return "time in nanoseconds";
  if (logical.is_timestamp()) return "timestamp";
  if (logical.is_time()) return "time";
  if (logical.is_date()) return "date";
  if (logical.is_UUID()) return "uuid";
  if (logical.is_int()) {
    const auto& integer = dynamic_cast<const parquet::IntLogicalType&>(logical);
    if (!integer.is_signed() && integer.bit_width() >= 32) return "unsigned integer";
  }
  switch (node.physical_type()) {
    case Physical::BOOLEAN:
      return "boolean";
    case Physical::INT32:
      return "int";
    case Physical::INT64:
      return "long";
    case Physical::INT96:
      return "timestamp";
    case Physical::FLOAT:
      return "float";
    case Physical::DOUBLE:
      return "double";
    case Physical::BYTE_ARRAY:
      return logical.is_string() || logical.is_enum() || logical.is_JSON() ? "string" : "binary";
    default:
      return "fixed-length binary";
  }
}

class FooterReader {
 public:
  explicit FooterReader(const parquet::FileMetaData& file) : file_(file) {
    for (int index = 0; index < file.num_row_groups(); ++index) groups_.push_back(file.RowGroup(index));
  }

  Footer read() {
    if (file_.is_encryption_algorithm_set()) throw std::runtime_error("it is encrypted");
    footer_.rows = file_.num_rows();
    for (const auto& group : groups_) {
      if (group->num_columns() == 0) continue;
      const auto first = group->ColumnChunk(0);
      const bool starts_with_dictionary = first->has_dictionary_page() && first->dictionary_page_offset() > 0;
      footer_.split_offsets.push_back(
          starts_with_dictionary ? std::min(first->dictionary_page_offset(), first->data_page_offset())
                                 : first->data_page_offset());
    }
    footer_.columns = children_of(*file_.schema()->group_node());
    if (const std::string zone = note("writer.time.zone");
        footer_.has_int96 && !zone.ends_with("UTC") && zone != "GMT")
      footer_.writer_zone = zone;
    footer_.has_ancient_dates &= may_be_julian();
    return std::move(footer_);
  }

 private:
  std::string note(const std::string& key) const {
    return file_.key_value_metadata() ? file_.key_value_metadata()->Get(key).ValueOr("") : "";
  }

  bool may_be_julian() const {
    if (file_.key_value_metadata() && file_.key_value_metadata()->Contains("org.apache.spark.legacyDateTime"))
      return true;
    if (const std::string spark = note("org.apache.spark.version"); !spark.empty())
      return spark.starts_with("2.") || spark.starts_with("1.");
    if (const std::string proleptic = note("writer.date.proleptic"); !proleptic.empty())
      return proleptic != "true";
    return file_.writer_version().application_ == "parquet-mr";
  }

  std::vector<FileColumn> children_of(const schema::GroupNode& group) {
    std::vector<FileColumn> children;
    children.reserve(static_cast<std::size_t>(group.field_count()));
    for (int index = 0; index < group.field_count(); ++index) {
      children.push_back(describe(*group.field(index)));
      if (group.field(index)->is_repeated()) children.back().type = "repeated field outside a list";
    }
    return children;
  }

  FileColumn describe(const schema::Node& node) {
    FileColumn column{.name = node.name(), .type = "struct"};
    if (node.field_id() >= 0) column.id = node.field_id();
    if (node.is_primitive()) {
      const auto& leaf = dynamic_cast<const schema::PrimitiveNode&>(node);
      column.type = primitive_name(leaf);
      measure(leaf, column);
      return column;
    }
    const auto& group = dynamic_cast<const schema::GroupNode&>(node);
    const schema::Node* repeated =
        group.field_count() == 1 && group.field(0)->is_repeated() ? group.field(0).get() : nullptr;
    const auto* inner = dynamic_cast<const schema::GroupNode*>(repeated);
    if (repeated != nullptr && node.logical_type()->is_list()) {
      const bool has_two_levels = inner == nullptr || inner->field_count() != 1 || inner->name() == "array" ||
                                  inner->name() == node.name() + "_tuple";
      footer_.has_old_lists |= has_two_levels;
      column.type = "list";
      column.children.push_back(describe(has_two_levels ? *repeated : *inner->field(0)));
    } else if (inner != nullptr && inner->field_count() == 2 &&
               node.converted_type() == parquet::ConvertedType::MAP) {
      column.type = "map";
      column.children = children_of(*inner);
    } else {
      column.children = children_of(group);
    }
    return column;
  }

  // Whether a NaN among the values would show in the maximum. Other writers leave NaN out of it.
  bool maximum_shows_nan() const {
    const parquet::ApplicationVersion& writer = file_.writer_version();
    return writer.application_ == "parquet-mr" && writer.version.major == 1 && writer.version.minor >= 10 &&
           writer.version.minor <= 16;
  }

  // Whether a page that starts with a NaN would be missing from both bounds.
  bool nan_hides_pages() const {
    const parquet::ApplicationVersion& writer = file_.writer_version();
    return writer.application_ == "parquet-mr" && writer.version.major <= 1 && writer.version.minor < 10;
  }

  static std::string bound_of(const ValueType& type, const schema::PrimitiveNode& leaf,
                              const std::string& plain) {
    if (leaf.physical_type() != Physical::INT32 && leaf.physical_type() != Physical::INT64)
      return widened(type, plain);
    constexpr std::int64_t kMostMilliseconds = std::numeric_limits<std::int64_t>::max() / 1000;
    const bool in_milliseconds = has_unit(*leaf.logical_type(), parquet::LogicalType::TimeUnit::MILLIS);
    return integer_value(
        type, in_milliseconds ? std::clamp(integer_of(plain), -kMostMilliseconds, kMostMilliseconds) * 1000
                              : integer_of(plain));
  }

  void measure(const schema::PrimitiveNode& leaf, FileColumn& column) {
    const int index = file_.schema()->ColumnIndex(leaf);
    const std::optional<ValueType> type = ValueType::parse(column.type);
    const bool is_int96 = leaf.physical_type() == Physical::INT96;
    footer_.has_int96 |= is_int96;
    if (!type || index < 0) return;
    std::int64_t size = 0;
    std::int64_t values = 0;
    std::optional<std::int64_t> nulls = 0;
    bool has_bounds = !is_int96 && !(type->is_real() && nan_hides_pages());
    ColumnMetrics& metrics = column.metrics;
    for (const auto& group : groups_) {
      const auto chunk = group->ColumnChunk(index);
      size += chunk->total_compressed_size();
      values += chunk->num_values();
      // The library withholds those of writers that are known to get them wrong.
      const auto statistics = chunk->is_stats_set() && !is_int96 ? chunk->statistics() : nullptr;
      nulls = nulls && statistics && statistics->HasNullCount() && statistics->null_count() >= 0
                  ? std::optional(*nulls + statistics->null_count())
                  : std::nullopt;
      if (statistics && statistics->HasNullCount() && statistics->null_count() == chunk->num_values())
        continue;
      has_bounds &= statistics && statistics->HasMinMax();
      if (!has_bounds) continue;
      const std::string lower = bound_of(*type, leaf, statistics->EncodeMin());
      const std::string upper = bound_of(*type, leaf, statistics->EncodeMax());
      has_bounds &= !is_nan(*type, lower) && !is_nan(*type, upper);
      if (!metrics.lower || is_less(*type, lower, *metrics.lower)) metrics.lower = lower;
      if (!metrics.upper || is_less(*type, *metrics.upper, upper)) metrics.upper = upper;
    }
    if (metrics.lower && type->kind == Primitive::kDate)
      footer_.has_ancient_dates |= integer_of(*metrics.lower) < kFirstGregorianDay;
    if (metrics.lower && type->kind == Primitive::kTimestamp)
      footer_.has_ancient_dates |= integer_of(*metrics.lower) / kDayMicroseconds < kFirstGregorianDay;
    if (!has_bounds) metrics.lower.reset();
    if (!has_bounds || (type->is_real() && !maximum_shows_nan() && !file_.created_by().starts_with("serac")))
      metrics.upper.reset();
    metrics.size = size;
    metrics.values = values;
    metrics.nulls = nulls;
    if (file_.schema()->Column(index)->max_repetition_level() > 0) metrics = {.size = size};
  }

  const parquet::FileMetaData& file_;
  std::vector<std::unique_ptr<parquet::RowGroupMetaData>> groups_;
  Footer footer_{.format = FileFormat::kParquet};
};

}  // namespace

Footer parse_parquet_footer(std::string_view tail) {
  auto length = load_little_endian<std::uint32_t>(tail.substr(tail.size() - 8));
  if (length > tail.size() - 8) fail(Fault::kDamaged, "its footer is cut short");
  try {
    return FooterReader(*parquet::FileMetaData::Make(tail.substr(tail.size() - 8 - length).data(), &length))
        .read();  // NOLINT(bugprone-suspicious-stringview-data-usage)
  } catch (const std::exception& error) {
    fail(Fault::kDamaged, "{}", error.what());
  }
}

}  // namespace serac
