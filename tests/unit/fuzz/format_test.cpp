#include <gtest/gtest.h>

#include "avro/container.h"
#include "fuzz/fuzzer.h"
#include "iceberg/metadata.h"
#include "iceberg/metadata_edits.h"
#include "iceberg/position_deletes.h"
#include "iceberg/schema.h"
#include "iceberg/updates/new_table.h"
#include "iceberg/updates/requirements.h"
#include "iceberg/updates/table_updates.h"
#include "iceberg/updates/view_updates.h"
#include "iceberg/write/delete_writer.h"
#include "iceberg/write/manifest_codec.h"
#include "support/two_sites.h"
#include "table/digest.h"

namespace serac {
namespace {

constexpr const char* kSchema = R"json({"type": "struct", "schema-id": 0, "identifier-field-ids": [1],
    "fields": [{"id": 1, "name": "id", "required": true, "type": "long"},
      {"id": 2, "name": "at", "required": false, "type": "timestamp"},
      {"id": 3, "name": "tags", "required": false, "type": {"type": "map", "key-id": 4, "key": "string",
       "value-id": 5, "value-required": false,
       "value": {"type": "list", "element-id": 6, "element-required": false, "element": "decimal(9,2)"}}}]})json";

// Changed bytes would otherwise get no further than the decompressor.
std::string uncompressed(const std::string& file) {
  avro::Reader reader(file);
  avro::Header header = reader.header();
  header.metadata["avro.codec"] = "null";
  avro::Writer writer(header);
  for (avro::Record record; reader.next(record);) writer.add(record);
  return writer.finish();
}

class Fuzz : public TwoSites {
 protected:
  Fuzz() { orders.delete_rows(orders.append(3), {1}); }

  std::string list() const {
    return storage.read(TableMetadata(orders.entry().metadata).snapshots.back().manifest_list);
  }

  Storage storage;
};

TEST_F(Fuzz, ManifestList) {
  fuzz({list(), uncompressed(list())}, [](std::string_view bytes) { parse_manifest_list(bytes); });
}

TEST_F(Fuzz, Manifest) {
  const std::string listing = list();
  Strings samples;
  for (const ManifestFile& manifest : parse_manifest_list(listing))
    samples.push_back(uncompressed(storage.read(manifest.path)));
  avro::Reader reader(listing);
  avro::Record listed;
  ASSERT_TRUE(reader.next(listed));
  listed.set_integer(field::kManifestLength, 0);
  fuzz(samples, [&](std::string_view bytes) {
    for_each_entry(bytes, [](const ManifestEntry& entry) { entry.path_bound(field::kLowerBounds); });
    decode_manifest(orders.entry().metadata, listed, bytes);
  });
}

TEST_F(Fuzz, Puffin) {
  const auto file = std::make_shared<const DataFile>(DataFile{.path = "/data/a.parquet"});
  write_deletion_vectors(storage, scratch / "a.puffin", {file},
                         [](std::size_t) { return std::vector<std::int64_t>{1, 5, 1LL << 33}; });
  fuzz({storage.read(scratch / "a.puffin")}, [](std::string_view bytes) {
    map_position_deletes(bytes, FileFormat::kPuffin,
                         [](std::string_view path) { return cat("/other{}", path); });
  });
  fuzz({encode_deletion_vector({1, 5, 70'000, 1LL << 33})},
       [](std::string_view blob) { read_deletion_vector(blob); });
}

TEST_F(Fuzz, Metadata) {
  fuzz({orders.entry().metadata.dump()}, [](std::string_view bytes) {
    Json metadata = parse_metadata_file(bytes);
    const TableMetadata table(metadata);
    state_digest(metadata);
    column_names(current_schema(metadata));
    keep_only_current_snapshot(metadata);
    continue_metadata_log(metadata, Json(metadata), "previous");
  });
}

TEST_F(Fuzz, RestCreate) {
  const std::string request = cat(R"({{"name": "t", "schema": {}, "properties": {{"format-version": "3"}},
      "partition-spec": {{"fields": [{{"source-id": 2, "field-id": 1000, "name": "day", "transform": "day"}}]}},
      "write-order": {{"order-id": 1, "fields": [{{"source-id": 1, "transform": "identity", "direction": "asc", "null-order": "nulls-first"}}]}}}})",
                                  kSchema);
  fuzz({request}, [](std::string_view body) { new_table(Json::parse(body), "/t", 1); });
}

TEST_F(Fuzz, RestCommit) {
  const Json& base = orders.entry().metadata;
  const std::string request =
      cat(R"({{"requirements": [{{"type": "assert-ref-snapshot-id", "ref": "main", "snapshot-id": {1}}},
      {{"type": "assert-last-assigned-field-id", "last-assigned-field-id": 2}}], "updates": [
      {{"action": "upgrade-format-version", "format-version": 3}}, {{"action": "add-schema", "schema": {0}}},
      {{"action": "set-current-schema", "schema-id": -1}},
      {{"action": "add-spec", "spec": {{"fields": [{{"source-id": 1, "name": "b", "transform": "bucket[4]"}}]}}}},
      {{"action": "set-default-spec", "spec-id": -1}},
      {{"action": "add-snapshot", "snapshot": {{"snapshot-id": 7, "parent-snapshot-id": {1}, "sequence-number": 9, "timestamp-ms": 1,
        "manifest-list": "/l", "first-row-id": 0, "added-rows": 5, "summary": {{"operation": "append"}}}}}},
      {{"action": "set-snapshot-ref", "ref-name": "main", "type": "branch", "snapshot-id": 7}},
      {{"action": "remove-snapshots", "snapshot-ids": [{1}]}}, {{"action": "set-properties", "updates": {{"a": "b"}}}}]}})",
          kSchema, base["current-snapshot-id"].text());
  fuzz({request}, [&](std::string_view body) {
    const Json parsed = Json::parse(body);
    check_requirements(base, parsed["requirements"]);
    apply_table_updates(base, parsed["updates"], 2);
  });
}

TEST_F(Fuzz, RestView) {
  const std::string request = cat(
      R"({{"name": "v", "schema": {}, "properties": {{}}, "view-version": {{"version-id": 1, "schema-id": 0,
      "timestamp-ms": 1, "summary": {{}}, "default-namespace": ["a"], "representations": [{{"type": "sql", "sql": "x", "dialect": "spark"}}]}}}})",
      kSchema);
  fuzz({request}, [](std::string_view body) { new_view(Json::parse(body), "/v", 1); });
}

}  // namespace

}  // namespace serac
