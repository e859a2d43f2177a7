#include "iceberg/manifest_writer.h"

#include <algorithm>
#include <array>
#include <utility>

#include "avro/container.h"
#include "base/error.h"

namespace serac {
namespace {

Json required(avro::FieldKey key, Json type) {
  return Json::object({{"name", key.name}, {"type", std::move(type)}, {"field-id", key.id}});
}

Json optional(avro::FieldKey key, Json type) {
  Json json = required(key, Json::array({"null", std::move(type)}));
  json.set("default", Json());
  return json;
}

Json record_type(std::string_view name, std::vector<Json> fields) {
  return Json::object({{"type", "record"}, {"name", name}, {"fields", Json::array(std::move(fields))}});
}

Json bounds(avro::FieldKey key) {
  const Json pair =
      record_type(cat("k{}_v{}", key.id + 1, key.id + 2),
                  {required({key.id + 1, "key"}, "int"), required({key.id + 2, "value"}, "bytes")});
  return optional(key, Json::object({{"type", "array"}, {"items", pair}, {"logicalType", "map"}}));
}

std::string entry_schema() {
  const Json file = record_type(
      "r2",
      {required(field::kContent, "int"), required(field::kFilePath, "string"),
       required(field::kFileFormat, "string"), required(field::kPartition, record_type("r102", {})),
       required(field::kRecordCount, "long"), required(field::kFileSize, "long"), bounds(field::kLowerBounds),
       bounds(field::kUpperBounds), optional(field::kReferencedDataFile, "string")});
  return record_type("manifest_entry",
                     {required(field::kStatus, "int"), optional(field::kSnapshotId, "long"),
                      optional(field::kSequenceNumber, "long"), optional(field::kFileSequenceNumber, "long"),
                      required(field::kDataFile, file)})
      .dump();
}

std::string list_schema() {
  return record_type("manifest_file",
                     {required(field::kManifestPath, "string"), required(field::kManifestLength, "long"),
                      required(field::kSpecId, "int"), required(field::kManifestContent, "int"),
                      required(field::kManifestSequenceNumber, "long"),
                      required(field::kMinSequenceNumber, "long"), required(field::kAddedSnapshotId, "long"),
                      required(field::kAddedFiles, "int"), required(field::kExistingFiles, "int"),
                      required(field::kDeletedFiles, "int"), required(field::kAddedRows, "long"),
                      required(field::kExistingRows, "long"), required(field::kDeletedRows, "long")})
      .dump();
}

bool holds_deletes(std::span<const NewEntry> entries) {
  return !entries.empty() && entries.front().content != FileContent::kData;
}

void name_data_file(avro::Record& file, const std::string& path) {
  file.set_bytes(field::kReferencedDataFile, path);
  for (const avro::FieldKey side : {field::kLowerBounds, field::kUpperBounds}) {
    avro::Record pair(file.nested_type(side));
    pair.set_integer(field::kKey, field::kDeletePath.id);
    pair.set_bytes(field::kValue, path);
    file.set_records(side, {&pair, 1});
  }
}

}  // namespace

std::string encode_manifest(std::span<const NewEntry> entries, const Json& schema) {
  static const std::string avro_schema = entry_schema();
  const auto type = avro::Schema::parse(avro_schema);
  avro::Writer writer(avro::Header::create(avro_schema, Codec::kDeflate,
                                           {{"schema", schema.dump()},
                                            {"schema-id", schema["schema-id"].text()},
                                            {"partition-spec", "[]"},
                                            {"partition-spec-id", "0"},
                                            {"format-version", "2"},
                                            {"content", holds_deletes(entries) ? "deletes" : "data"}}));
  for (const NewEntry& entry : entries) {
    avro::Record record(type->root());
    avro::Record file(record.nested_type(field::kDataFile));
    file.set_integer(field::kContent, std::to_underlying(entry.content));
    file.set_bytes(field::kFilePath, entry.path);
    file.set_bytes(field::kFileFormat, "PARQUET");
    file.set_integer(field::kRecordCount, entry.rows);
    file.set_integer(field::kFileSize, static_cast<std::int64_t>(entry.size));
    if (!entry.referenced_data_file.empty()) name_data_file(file, entry.referenced_data_file);
    record.set_integer(field::kStatus, std::to_underlying(entry.status));
    record.set_integer(field::kSnapshotId, entry.snapshot_id);
    record.set_integer(field::kSequenceNumber, entry.sequence_number);
    record.set_integer(field::kFileSequenceNumber, entry.sequence_number);
    record.set_record(field::kDataFile, file);
    writer.add(record);
  }
  return writer.finish();
}

std::string encode_manifest_list(std::span<const NewManifest> manifests, const Snapshot& snapshot) {
  static const std::string avro_schema = list_schema();
  // Both in the order of EntryStatus.
  constexpr std::array kFileCounts{field::kExistingFiles, field::kAddedFiles, field::kDeletedFiles};
  constexpr std::array kRowCounts{field::kExistingRows, field::kAddedRows, field::kDeletedRows};

  const auto type = avro::Schema::parse(avro_schema);
  avro::Writer writer(avro::Header::create(
      avro_schema, Codec::kDeflate,
      {{"snapshot-id", std::to_string(snapshot.id)},
       {"parent-snapshot-id", snapshot.parent_id ? std::to_string(*snapshot.parent_id) : "null"},
       {"sequence-number", std::to_string(snapshot.sequence_number)},
       {"format-version", "2"}}));
  for (const NewManifest& manifest : manifests) {
    avro::Record record(type->root());
    std::int64_t oldest = manifest.sequence_number;
    for (const NewEntry& entry : manifest.entries) {
      const std::size_t status = std::to_underlying(entry.status);
      record.set_integer(kFileCounts[status], record.integer(kFileCounts[status]) + 1);
      record.set_integer(kRowCounts[status], record.integer(kRowCounts[status]) + entry.rows);
      if (entry.status != EntryStatus::kDeleted) oldest = std::min(oldest, entry.sequence_number);
    }
    record.set_bytes(field::kManifestPath, manifest.path);
    record.set_integer(field::kManifestLength, static_cast<std::int64_t>(manifest.length));
    record.set_integer(field::kManifestContent, holds_deletes(manifest.entries) ? 1 : 0);
    record.set_integer(field::kManifestSequenceNumber, manifest.sequence_number);
    record.set_integer(field::kMinSequenceNumber, oldest);
    record.set_integer(field::kAddedSnapshotId, manifest.snapshot_id);
    writer.add(record);
  }
  return writer.finish();
}

}  // namespace serac
