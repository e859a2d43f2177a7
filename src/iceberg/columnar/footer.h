#pragma once

#include "iceberg/write/data_file.h"

namespace serac {

// A column as a file stores it, with what the footer says of its values.
struct FileColumn {
  std::string name;
  // "struct", "list", "map", or Iceberg's name for the primitive type that reads it. What Iceberg
  // cannot read has a description instead.
  std::string type;
  bool is_narrow = false;  // An ORC byte or short, which reads as an int and as nothing wider.
  std::optional<int> id;
  std::vector<FileColumn> children;  // A list's element; a map's key and value.
  ColumnMetrics metrics;
};

struct Footer {
  FileFormat format = FileFormat::kOther;
  std::int64_t rows = 0;
  std::vector<FileColumn> columns;
  std::vector<std::int64_t> split_offsets;
  bool predates_column_names = false;  // ORC from Hive before 2.0.
  // What engines read differently.
  bool has_int96 = false;
  bool has_old_lists = false;
  bool has_ancient_dates = false;  // In a file that may follow the Julian calendar before 1582.
  std::string writer_zone;         // By which Hive shifts INT96 values, unless it is UTC.
};

// Tells Parquet from ORC by the file's content; any other is kOther. Throws kDamaged.
Footer read_footer(const Store& store, const std::string& path, std::uint64_t size);

// `tail` holds the footer at least.
Footer parse_parquet_footer(std::string_view tail);
Footer read_orc_footer(const Store& store, const std::string& path, std::uint64_t size,
                       std::string_view tail);

// Shortens long bounds, and drops those that are no values of the type.
void tidy_bounds(const ValueType& type, ColumnMetrics& metrics);

// 1582-10-15, in days since 1970.
constexpr std::int64_t kFirstGregorianDay = -141'427;

}  // namespace serac
