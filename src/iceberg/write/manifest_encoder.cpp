#include <algorithm>
#include <array>
#include <utility>

#include <ranges>
#include "avro/container.h"
#include "iceberg/schema.h"
#include "iceberg/write/manifest_codec.h"
#include "iceberg/write/manifest_schemas.h"

namespace serac {
namespace {

// Each writes its fields in the order of manifest_schemas.cpp.

void write_plain(std::string& out, std::int64_t number) { avro::write_long(out, number); }
void write_plain(std::string& out, const std::string& bytes) { avro::write_bytes(out, bytes); }

template <typename Item>
void write_optional(std::string& out, const std::optional<Item>& item) {
  avro::write_long(out, item ? 1 : 0);
  if (item) write_plain(out, *item);
}

void write_optional_array(std::string& out, std::size_t count, std::string_view items) {
  avro::write_long(out, count > 0 ? 1 : 0);
  if (count > 0) out += avro::encode_array(count, items);
}

template <typename Item>
void write_metric(std::string& out, const DataFile& file, std::optional<Item> ColumnMetrics::* metric) {
  std::string pairs;
  std::size_t count = 0;
  for (const ColumnMetrics& column : file.metrics) {
    const std::optional<Item>& item = column.*metric;
    if (!item) continue;
    avro::write_long(pairs, column.id);
    write_plain(pairs, *item);
    ++count;
  }
  write_optional_array(out, count, pairs);
}

void write_partition_value(std::string& out, const ValueType& type, const Value& value) {
  avro::write_long(out, value ? 1 : 0);
  if (!value) return;
  if (type.kind == Primitive::kDecimal) {
    out += decimal_value(unscaled_of(*value), type.decimal_width());
  } else if (type.width() == 0) {
    avro::write_bytes(out, *value);
  } else if (type.is_real() || type.kind == Primitive::kBoolean || type.kind == Primitive::kUuid) {
    out += widened(type, *value);
  } else {
    avro::write_long(out, integer_of(*value));
  }
}

void write_entry(std::string& out, const FileEntry& entry, const std::vector<PartitionField>& partition) {
  constexpr std::array kFormatNames{"PARQUET", "ORC", "AVRO", "PUFFIN"};
  const DataFile& file = *entry.file;
  avro::write_long(out, std::to_underlying(entry.status));
  for (const std::int64_t number : {entry.snapshot_id, entry.sequence_number, entry.file_sequence_number})
    write_optional(out, std::optional(number));
  avro::write_long(out, std::to_underlying(file.content));
  avro::write_bytes(out, file.path);
  avro::write_bytes(out, kFormatNames.at(std::to_underlying(file.format)));
  for (std::size_t i = 0; i < partition.size(); ++i)
    write_partition_value(out, partition[i].type, file.partition.at(i));
  avro::write_long(out, file.rows);
  avro::write_long(out, static_cast<std::int64_t>(file.size));
  for (const auto metric :
       {&ColumnMetrics::size, &ColumnMetrics::values, &ColumnMetrics::nulls, &ColumnMetrics::nans})
    write_metric(out, file, metric);
  for (const auto metric : {&ColumnMetrics::lower, &ColumnMetrics::upper}) write_metric(out, file, metric);
  std::string offsets;
  for (const std::int64_t offset : file.split_offsets) avro::write_long(offsets, offset);
  write_optional_array(out, file.split_offsets.size(), offsets);
  write_optional(out, entry.status == EntryStatus::kAdded ? std::nullopt : entry.first_row_id);
  write_optional(out, file.referenced_data_file.empty() ? Value() : file.referenced_data_file);
  for (const std::uint64_t number : {file.vector.offset, file.vector.length})
    write_optional(out, file.format == FileFormat::kPuffin ? std::optional(static_cast<std::int64_t>(number))
                                                           : std::nullopt);
}

void write_summary(std::string& out, const ValueType& type, std::span<const FileEntry> entries,
                   std::size_t index) {
  bool has_null = false;
  bool has_nan = false;
  Value lower;
  Value upper;
  for (const FileEntry& entry : entries) {
    const Value& value = entry.file->partition.at(index);
    has_null |= !value;
    has_nan |= value && is_nan(type, *value);
    if (!value || is_nan(type, *value)) continue;
    if (!lower || is_less(type, *value, *lower)) lower = widened(type, *value);
    if (!upper || is_less(type, *upper, *value)) upper = widened(type, *value);
  }
  out += has_null ? '\1' : '\0';
  avro::write_long(out, 1);
  out += has_nan ? '\1' : '\0';
  write_optional(out, lower);
  write_optional(out, upper);
}

void add_encoded(avro::Writer& writer, const avro::Type& type, std::string_view bytes) {
  avro::Decoder decoder(bytes);
  writer.add(avro::Record(type, decoder));
}

}  // namespace

std::string encode_manifest(const Json& metadata, std::span<const FileEntry> entries) {
  const DataFile& first = *entries.front().file;
  const std::vector<PartitionField> partition = partition_fields(metadata, first.spec_id);
  // Readers bind the spec to this schema, which must have its source columns.
  const Json* schema = &current_schema(metadata);
  const auto has_sources = [&](const Json& candidate) {
    return std::ranges::all_of(partition, [&](const PartitionField& part) {
      return !find_field({candidate}, part.source_id).is_null();
    });
  };
  for (const Json& older : metadata["schemas"].items() | std::views::reverse) {
    if (!has_sources(*schema)) schema = &older;
  }
  Properties header{{"schema", schema->dump()},
                    {"schema-id", (*schema)["schema-id"].text()},
                    {"partition-spec", partition_spec(metadata, first.spec_id)["fields"].dump()},
                    {"partition-spec-id", std::to_string(first.spec_id)},
                    {"format-version", metadata["format-version"].text()},
                    {"content", first.content == FileContent::kData ? "data" : "deletes"}};
  std::string stamps;
  for (const FileEntry& entry : entries) stamps += entry.file->stamp + ' ';
  if (stamps.size() > entries.size()) header[std::string(kStampsKey)] = stamps;

  const std::string avro_schema = manifest_schema(partition);
  const auto type = avro::Schema::parse(avro_schema);
  avro::Writer writer(avro::Header::create(avro_schema, Codec::kDeflate, std::move(header)));
  for (std::string bytes; const FileEntry& entry : entries) {
    bytes.clear();
    write_entry(bytes, entry, partition);
    add_encoded(writer, type->root(), bytes);
  }
  return writer.finish();
}

std::string describe_in_list(const Json& metadata, const Manifest& manifest) {
  const DataFile& first = *manifest.entries.front().file;
  std::array<std::int64_t, 3> files{};
  std::array<std::int64_t, 3> rows{};
  std::int64_t oldest = manifest.sequence_number;
  for (const FileEntry& entry : manifest.entries) {
    ++files.at(std::to_underlying(entry.status));
    rows.at(std::to_underlying(entry.status)) += entry.file->rows;
    if (entry.is_live()) oldest = std::min(oldest, entry.sequence_number);
  }
  std::string out = avro::encode_bytes(manifest.path);
  for (const std::int64_t number :
       {static_cast<std::int64_t>(manifest.length), first.spec_id,
        std::int64_t{first.content == FileContent::kData ? 0 : 1}, manifest.sequence_number, oldest,
        manifest.snapshot_id, files[1], files[0], files[2], rows[1], rows[0], rows[2]}) {
    avro::write_long(out, number);
  }
  const std::vector<PartitionField> partition = partition_fields(metadata, first.spec_id);
  std::string summaries;
  for (std::size_t i = 0; i < partition.size(); ++i)
    write_summary(summaries, partition[i].type, manifest.entries, i);
  avro::write_long(out, 1);
  out += avro::encode_array(partition.size(), summaries);
  write_optional(out, manifest.first_row_id);
  return out;
}

std::string encode_manifest_list(const Json& metadata, const Json& snapshot,
                                 std::span<const std::shared_ptr<const Manifest>> manifests) {
  Properties header{{"format-version", metadata["format-version"].text()}, {"parent-snapshot-id", "null"}};
  for (const char* key : {"snapshot-id", "parent-snapshot-id", "sequence-number", "first-row-id"}) {
    if (snapshot.has(key)) header[key] = snapshot[key].text();
  }
  const auto type = avro::Schema::parse(manifest_list_schema());
  avro::Writer writer(avro::Header::create(manifest_list_schema(), Codec::kDeflate, std::move(header)));
  for (const auto& manifest : manifests) add_encoded(writer, type->root(), manifest->list_record);
  return writer.finish();
}

}  // namespace serac
