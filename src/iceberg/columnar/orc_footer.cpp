#include <cmath>
#include <orc/OrcFile.hh>

#include "base/bytes.h"
#include "base/error.h"
#include "base/text.h"
#include "iceberg/columnar/footer.h"
#include "iceberg/columnar/orc_options.h"
#include "iceberg/write/literals.h"

namespace serac {
namespace {

class TailFirstStream : public orc::InputStream {
 public:
  TailFirstStream(const Store& store, std::string path, std::uint64_t size, std::string_view tail)
      : store_(store), path_(std::move(path)), size_(size), tail_(tail) {}

  std::uint64_t getLength() const override { return size_; }
  std::uint64_t getNaturalReadSize() const override { return 128 * kKiB; }
  const std::string& getName() const override { return path_; }

  void read(void* out, std::uint64_t length, std::uint64_t offset) override {
    const std::uint64_t tail_start = size_ - tail_.size();
    if (offset > size_ || length > size_ - offset) fail(Fault::kDamaged, "its footer points outside it");
    const std::string bytes = offset >= tail_start ? std::string(tail_.substr(offset - tail_start, length))
                                                   : store_.read(path_, ByteRange{offset, length}).bytes;
    if (bytes.copy(static_cast<char*>(out), length) != length) fail(Fault::kDamaged, "it has become shorter");
  }

 private:
  const Store& store_;
  const std::string path_;
  const std::uint64_t size_;
  const std::string_view tail_;
};

std::string type_name_of(const orc::Type& type) {
  switch (type.getKind()) {
    case orc::BYTE:
    case orc::SHORT:
      return "int";
    case orc::LONG:
      return "long";
    case orc::VARCHAR:
    case orc::CHAR:
      return "string";
    case orc::TIMESTAMP_INSTANT:
      return "timestamptz";
    case orc::DECIMAL:
      // Hive 0.11 declared no precision.
      return type.getPrecision() == 0 ? "decimal(38,6)" : type.toString();
    case orc::LIST:
      return "list";
    case orc::MAP:
      return "map";
    case orc::STRUCT:
      return "struct";
    default:
      return type.toString();
  }
}

// The bytes of a field of a protobuf message; of a number, its varint.
std::string_view protobuf_field(std::string_view message, std::uint64_t wanted) {
  const auto take_number = [&] {
    std::uint64_t number = 0;
    for (unsigned shift = 0; !message.empty() && shift < 64; shift += 7) {
      const auto byte = static_cast<unsigned char>(message.front());
      message.remove_prefix(1);
      number |= std::uint64_t{byte & 0x7fU} << shift;
      if (byte < 0x80) break;
    }
    return number;
  };
  while (!message.empty()) {
    const std::uint64_t tag = take_number();
    const std::string_view start = message;
    const std::uint64_t number = take_number();
    const bool has_length = tag % 8 == 2;
    const std::string_view value =
        has_length ? message.substr(0, number) : start.substr(0, start.size() - message.size());
    if (tag / 8 == wanted) return value;
    message.remove_prefix(has_length ? value.size() : 0);
  }
  return {};
}

// The library does not show the footer's calendar.
bool is_proleptic(std::string_view tail) { return protobuf_field(protobuf_field(tail, 2), 11) == "\2"; }

class OrcFooterReader {
 public:
  explicit OrcFooterReader(const orc::Reader& file)
      : file_(file), is_java_(file.getWriterId() == orc::ORC_JAVA_WRITER) {}

  Footer read() {
    footer_.rows = static_cast<std::int64_t>(file_.getNumberOfRows());
    if (is_older_than(orc::WriterVersion_HIVE_4243)) footer_.flaw = "it is ORC from Hive before 2.0";
    for (std::uint64_t index = 0; index < file_.getNumberOfStripes(); ++index)
      footer_.split_offsets.push_back(static_cast<std::int64_t>(file_.getStripe(index)->getOffset()));
    statistics_ = file_.getStatistics();
    // Without a row index some writers count nothing, which would pass for columns of nulls.
    if (!footer_.flaw.empty() || statistics_->getNumberOfColumns() <= file_.getType().getMaximumColumnId() ||
        statistics_->getColumnStatistics(0)->getNumberOfValues() != file_.getNumberOfRows())
      statistics_.reset();
    footer_.columns = describe(file_.getType(), "", false).children;
    return std::move(footer_);
  }

 private:
  bool is_older_than(orc::WriterVersion fix) const { return is_java_ && file_.getWriterVersion() < fix; }

  FileColumn describe(const orc::Type& type, std::string name, bool is_repeated) {
    FileColumn column{std::move(name), type_name_of(type),
                      type.getKind() == orc::BYTE || type.getKind() == orc::SHORT};
    if (type.hasAttributeKey("iceberg.id"))
      column.id = static_cast<int>(parse_integer(type.getAttributeValue("iceberg.id")).value_or(-1));
    column.is_julian = is_julian_;
    column.is_in_nanoseconds = true;
    if (type.getKind() == orc::TIMESTAMP_INSTANT) column.clock = StoredClock::kInstant;
    if (type.getKind() == orc::CHAR || type.getKind() == orc::VARCHAR)
      column.max_length = static_cast<std::int64_t>(type.getMaximumLength());
    const bool is_struct = type.getKind() == orc::STRUCT;
    for (std::uint64_t index = 0; index < type.getSubtypeCount(); ++index)
      column.children.push_back(describe(*type.getSubtype(index), is_struct ? type.getFieldName(index) : "",
                                         is_repeated || !is_struct));
    if (const auto primitive = ValueType::parse(column.type); primitive && statistics_ && footer_.rows > 0) {
      const orc::ColumnStatistics* statistics =
          statistics_->getColumnStatistics(static_cast<std::uint32_t>(type.getColumnId()));
      const auto present = static_cast<std::int64_t>(statistics->getNumberOfValues());
      if (present > 0) bound(*statistics, *primitive, column.metrics);
      column.metrics.values = footer_.rows;
      column.metrics.nulls = footer_.rows - present;
      // Hive stores a char with or without its padding, by version.
      if (type.getKind() == orc::CHAR) column.metrics.lower = column.metrics.upper = std::nullopt;
      if (is_repeated || present > footer_.rows) column.metrics = {};
    }
    return column;
  }

  template <typename Statistics, typename Convert>
  static void take(const orc::ColumnStatistics& any, ColumnMetrics& metrics, const Convert& convert) {
    const auto* statistics = dynamic_cast<const Statistics*>(&any);
    if (statistics == nullptr || !statistics->hasMinimum() || !statistics->hasMaximum()) return;
    metrics.lower = convert(statistics->getMinimum());
    metrics.upper = convert(statistics->getMaximum());
  }

  void bound(const orc::ColumnStatistics& statistics, const ValueType& type, ColumnMetrics& metrics) {
    const auto integer = [&](std::int64_t number) { return integer_value(type, number); };
    take<orc::IntegerColumnStatistics>(statistics, metrics, integer);
    take<orc::DateColumnStatistics>(statistics, metrics, integer);
    take<orc::StringColumnStatistics>(statistics, metrics, std::identity{});
    if (const auto* truths = dynamic_cast<const orc::BooleanColumnStatistics*>(&statistics);
        truths != nullptr && truths->hasCount()) {
      metrics.lower = std::string(1, truths->getFalseCount() > 0 ? '\0' : '\1');
      metrics.upper = std::string(1, truths->getTrueCount() > 0 ? '\1' : '\0');
    }
    // A NaN shows in the sum, if nowhere else.
    if (const auto* real = dynamic_cast<const orc::DoubleColumnStatistics*>(&statistics);
        real != nullptr && real->hasSum() && !std::isnan(real->getSum())) {
      take<orc::DoubleColumnStatistics>(statistics, metrics, [&](double number) {
        return type.kind == Primitive::kFloat ? little_endian(static_cast<float>(number))
                                              : little_endian(number);
      });
    }
    if (!is_older_than(orc::WriterVersion_ORC_517)) {
      take<orc::DecimalColumnStatistics>(statistics, metrics, [&](const orc::Decimal& number) {
        std::string value;
        return append_literal(value, type, number.toString()) ? Value(value) : std::nullopt;
      });
    }
    if (type.kind == Primitive::kDate && metrics.lower && integer_of(*metrics.lower) < kFirstGregorianDay) {
      // ORC's reader may move such days to another calendar.
      metrics.lower = metrics.upper = std::nullopt;
    }
    const auto* moments = dynamic_cast<const orc::TimestampColumnStatistics*>(&statistics);
    if (moments == nullptr || !moments->hasMinimum() || !moments->hasMaximum()) return;
    // They are in whole milliseconds. Before 1970 writers round differently, and old ones used local time.
    if (is_older_than(orc::WriterVersion_ORC_135) || moments->getMinimum() < 0 ||
        moments->getMinimum() > moments->getMaximum() ||
        moments->getMaximum() / (kDayMicroseconds / 1000) > kLastDay)
      return;
    metrics.lower = integer(moments->getMinimum() * 1000);
    metrics.upper = integer((moments->getMaximum() * 1000) + 999);
  }

  const orc::Reader& file_;
  const bool is_java_;
  const bool is_julian_ = is_java_ && !is_proleptic(file_.getSerializedFileTail());
  std::unique_ptr<orc::Statistics> statistics_;  // Null unless they cover every row.
  Footer footer_{.format = FileFormat::kOrc};
};

}  // namespace

Footer read_orc_footer(const Store& store, const std::string& path, std::uint64_t size,
                       std::string_view tail) {
  try {
    return OrcFooterReader(*orc::createReader(std::make_unique<TailFirstStream>(store, path, size, tail),
                                              quiet_orc_options()))
        .read();
  } catch (const Error&) {
    throw;
  } catch (const std::exception& error) {
    fail(Fault::kDamaged, "{}", error.what());
  }
}

}  // namespace serac
