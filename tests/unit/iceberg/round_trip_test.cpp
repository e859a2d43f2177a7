// Whatever is written in one of Iceberg's formats reads back the same.

#include <algorithm>
#include <array>
#include <limits>
#include <set>
#include <tuple>

#include "avro/container.h"
#include "base/bytes.h"
#include "base/hash.h"
#include "iceberg/position_deletes.h"
#include "iceberg/updates/table_updates.h"
#include "iceberg/write/delete_writer.h"
#include "iceberg/write/evolution.h"
#include "iceberg/write/file_set.h"
#include "iceberg/write/literals.h"
#include "iceberg/write/manifest_codec.h"
#include "support/dice.h"
#include "support/memory_store.h"
#include "support/testing.h"

namespace serac {
namespace {

Json any_avro_type(Dice& dice, int depth);

Json any_avro_record(Dice& dice, int depth) {
  Json fields = Json::array({Json::object({{"name", "path"}, {"type", "string"}})});
  for (std::size_t left = dice.below(4); left > 0; --left) {
    std::vector<Json>& all = fields.items();
    all.insert(dice.flip() ? all.begin() : all.end(),
               Json::object({{"name", format("f{}", left)}, {"type", any_avro_type(dice, depth - 1)}}));
  }
  return Json::object({{"type", "record"}, {"name", "r" + to_hex(dice.bytes(8))}, {"fields", fields}});
}

Json any_avro_type(Dice& dice, int depth) {
  switch (depth > 0 ? dice.below(7) : 0) {
    case 1:
      return Json::object({{"type", "array"}, {"items", any_avro_type(dice, depth - 1)}});
    case 2:
      return Json::object({{"type", "map"}, {"values", any_avro_type(dice, depth - 1)}});
    case 3:
      return Json::array({Json("null"), Json("long"), any_avro_record(dice, depth)});
    case 4:
      return any_avro_record(dice, depth);
    case 5:
      return Json::object(
          {{"type", "fixed"}, {"name", "x" + to_hex(dice.bytes(8))}, {"size", dice.between(1, 20)}});
    default:
      return dice.pick({"boolean", "int", "long", "float", "double", "bytes", "string"});
  }
}

std::string any_avro_value(Dice& dice, const avro::Type& type) {
  std::string out;
  switch (type.kind) {
    case avro::Kind::kNull:
      return out;
    case avro::Kind::kBoolean:
      return little_endian(dice.flip());
    case avro::Kind::kFloat:
      return dice.bytes(4);
    case avro::Kind::kDouble:
      return dice.bytes(8);
    case avro::Kind::kFixed:
      return dice.bytes(type.size);
    case avro::Kind::kBytes:
    case avro::Kind::kString:
      return avro::encode_bytes(dice.text());
    case avro::Kind::kUnion: {
      const std::int64_t branch = dice.between(0, std::ssize(type.branches) - 1);
      return avro::encode_long(branch) +
             any_avro_value(dice, *type.branches[static_cast<std::size_t>(branch)]);
    }
    case avro::Kind::kRecord:
      for (const avro::Field& member : type.fields) out += any_avro_value(dice, *member.type);
      return out;
    case avro::Kind::kArray:
    case avro::Kind::kMap:
      for (std::size_t blocks = dice.below(3); blocks > 0; --blocks) {
        const std::int64_t count = dice.between(1, 3);
        std::string items;
        for (std::int64_t i = 0; i < count; ++i) {
          if (type.kind == avro::Kind::kMap) avro::write_bytes(items, dice.text());
          items += any_avro_value(dice, *type.element);
        }
        // A negative count is followed by the block's size.
        const bool has_size = dice.flip();
        avro::write_long(out, has_size ? -count : count);
        out += has_size ? avro::encode_bytes(items) : items;
      }
      return out + avro::encode_long(0);
    default:
      return avro::encode_long(type.kind == avro::Kind::kLong ? dice.integer() : dice.integer() >> 32);
  }
}

TEST(RoundTrip, AvroNumbersAndBytes) {
  for_many_seeds([](Dice& dice) {
    using Limits = std::numeric_limits<std::int64_t>;
    for (const std::int64_t number : {dice.integer(), Limits::min(), Limits::max()}) {
      const std::string bytes = dice.bytes(dice.below(300));
      std::string encoded = avro::encode_long(number);
      avro::write_bytes(encoded, bytes);
      avro::Decoder decoder(encoded);
      EXPECT_EQ(decoder.read_long(), number);
      EXPECT_EQ(decoder.read_bytes(), bytes);
      EXPECT_EQ(decoder.rest(), "");
    }
  });
}

TEST(RoundTrip, AnAvroContainerOfAnySchemaWithOneFieldChangedAndChangedBack) {
  for_many_seeds([](Dice& dice) {
    constexpr avro::FieldKey kPath{avro::kNoId, "path"};
    constexpr std::array kCodecs{Codec::kNone, Codec::kDeflate, Codec::kSnappy, Codec::kZstd};
    const std::string json = any_avro_record(dice, 3).dump();
    const auto schema = avro::Schema::parse(json);
    const avro::Header header =
        avro::Header::create(json, kCodecs.at(dice.below(4)), Properties{{"note", dice.bytes(5)}});
    Strings rows(dice.below(10));
    avro::Writer writer(header);
    for (std::string& row : rows) {
      row = any_avro_value(dice, schema->root());
      avro::Decoder decoder(row);
      avro::Record record(schema->root(), decoder);
      record.set_bytes(kPath, format("/dr{}", record.bytes(kPath)));
      writer.add(record);
    }
    const std::string file = writer.finish();

    avro::Reader reader(file);
    EXPECT_EQ(reader.header().metadata, header.metadata);
    Strings restored;
    for (avro::Record record; reader.next(record);) {
      ASSERT_TRUE(record.bytes(kPath).starts_with("/dr"));
      record.set_bytes(kPath, record.bytes(kPath).substr(3));
      record.write(restored.emplace_back());
    }
    EXPECT_EQ(restored, rows);
  });
}

ValueType any_type(Dice& dice) {
  const auto kind = static_cast<Primitive>(dice.below(13));
  if (kind != Primitive::kDecimal) return {kind};
  const std::int64_t precision = dice.between(1, 38);
  return {kind, static_cast<int>(precision), static_cast<int>(dice.between(0, precision))};
}

std::string any_value(Dice& dice, const ValueType& type) {
  switch (type.kind) {
    case Primitive::kBoolean:
      return little_endian(dice.flip());
    case Primitive::kFloat:
      return little_endian(static_cast<float>(dice.integer()) / 1000);
    case Primitive::kDouble:
      return little_endian(static_cast<double>(dice.integer()) / 1000);
    case Primitive::kDate:
      return integer_value(type, dice.between(kFirstDay, kLastDay));
    case Primitive::kTime:
      return integer_value(type, dice.between(0, kDayMicroseconds - 1));
    case Primitive::kTimestamp:
    case Primitive::kTimestampTz:
      return integer_value(type, dice.between(kFirstDay * kDayMicroseconds, kLastDay * kDayMicroseconds));
    case Primitive::kString:
      return dice.text();
    case Primitive::kUuid:
      return dice.bytes(16);
    case Primitive::kBinary:
      return dice.bytes(dice.below(20));
    case Primitive::kDecimal: {
      Int128 unscaled = 0;
      for (std::int64_t left = dice.flip() ? type.precision : dice.between(0, type.precision); left > 0;
           --left)
        unscaled = (unscaled * 10) + dice.between(0, 9);
      return decimal_value(dice.flip() ? unscaled : -unscaled);
    }
    default:
      return integer_value(type, dice.integer());
  }
}

TEST(RoundTrip, ASingleValueThroughItsText) {
  for_many_seeds([](Dice& dice) {
    for (int turn = 0; turn < 50; ++turn) {
      const ValueType type = any_type(dice);
      ASSERT_TRUE(ValueType::parse(type.name()) == type) << type.name();
      const std::string value = any_value(dice, type);
      const std::string text = value_text(type, value);
      std::string again;
      ASSERT_TRUE(
          append_literal(again, type, type.kind == Primitive::kBinary ? present(from_hex(text)) : text))
          << type.name() << ' ' << text;
      ASSERT_EQ(to_hex(again), to_hex(value)) << type.name() << ' ' << text;
    }
  });
}

TEST(RoundTrip, ASingleValueKeepsItsNumberAndOrderWhenWidened) {
  for_many_seeds([](Dice& dice) {
    const std::int64_t first = dice.integer() >> 32;
    const std::int64_t second = dice.integer() >> 32;
    const ValueType decimal{Primitive::kDecimal, 10, 2};
    for (const ValueType& type : {ValueType{Primitive::kInt}, ValueType{Primitive::kLong}, decimal})
      EXPECT_EQ(is_less(type, integer_value(type, first), integer_value(type, second)), first < second);
    EXPECT_EQ(widened({Primitive::kLong}, integer_value({Primitive::kInt}, first)), little_endian(first));
    EXPECT_EQ(widened(decimal, decimal_value(first, decimal.decimal_width())), decimal_value(first));
    EXPECT_TRUE(unscaled_of(decimal_value(first)) == first);
  });
}

// Of format 2 or 3, and partitioned by all of its columns but the first.
Json any_table(Dice& dice) {
  Json schema = Json::object({{"type", "struct"}});
  std::vector<Json> spec;
  for (std::size_t index = 0, columns = dice.below(5) + 1; index < columns; ++index) {
    const std::string name = format("column {}", index);
    schema.edit("fields").push_back(
        Json::object({{"name", name}, {"required", false}, {"type", any_type(dice).name()}}));
    if (index > 0)
      spec.push_back(Json::object({{"name", name}, {"transform", "identity"}, {"source", name}}));
  }
  Json metadata = empty_table("/memory/t", dice.flip() ? 2 : 3);
  evolve_table(metadata, schema, spec);
  return metadata;
}

FilePointer any_file(Dice& dice, const Json& metadata, bool holds_deletes) {
  DataFile file{.format = static_cast<FileFormat>(dice.below(3)),
                .path = "/memory/t/data/" + dice.text(),
                .size = static_cast<std::uint64_t>(dice.count()),
                .rows = dice.count(),
                .stamp = to_hex(dice.bytes(dice.below(2)))};
  for (const PartitionField& part : partition_fields(metadata, 0))
    file.partition.push_back(dice.below(4) == 0 ? Value() : Value(any_value(dice, part.type)));
  for (std::int64_t id = 1; dice.flip(); ++id) {
    ColumnMetrics column{.id = id, .size = dice.count()};
    for (auto* figure : {&column.values, &column.nulls, &column.nans}) {
      if (dice.flip()) *figure = dice.count();
    }
    for (Value* bound : {&column.lower, &column.upper}) {
      if (dice.flip()) *bound = dice.bytes(dice.below(9));
    }
    file.metrics.push_back(std::move(column));
  }
  while (dice.flip()) file.split_offsets.push_back(dice.count());
  if (holds_deletes) file.content = FileContent::kPositionDeletes;
  if (holds_deletes && dice.flip()) {
    file.format = FileFormat::kPuffin;
    file.referenced_data_file = "/memory/t/data/" + dice.text();
    file.vector = {dice.below(1000), dice.below(1000)};
  }
  return std::make_shared<const DataFile>(std::move(file));
}

Manifest any_manifest(Dice& dice, const Json& metadata) {
  Manifest manifest{.path = "/memory/t/metadata/" + dice.text(),
                    .snapshot_id = dice.integer(),
                    .sequence_number = dice.count()};
  const bool holds_deletes = dice.flip();
  manifest.entries.resize(dice.below(5) + 1);
  for (FileEntry& entry : manifest.entries) {
    entry = {any_file(dice, metadata, holds_deletes), static_cast<EntryStatus>(dice.below(3)), dice.integer(),
             dice.count(), dice.count()};
    // A new file inherits its first row id.
    if (entry.status != EntryStatus::kAdded && dice.flip()) entry.first_row_id = dice.count();
  }
  return manifest;
}

bool is_same_entry(const FileEntry& first, const FileEntry& second) {
  const auto facts = [](const FileEntry& entry) {
    const DataFile& file = *entry.file;
    return std::tie(entry.status, entry.snapshot_id, entry.sequence_number, entry.file_sequence_number,
                    entry.first_row_id, file.content, file.format, file.path, file.size, file.rows,
                    file.partition, file.split_offsets, file.referenced_data_file, file.vector.offset,
                    file.vector.length, file.stamp);
  };
  const auto is_same_column = [](const ColumnMetrics& one, const ColumnMetrics& other) {
    return one.id == other.id && one.size == other.size && one.values == other.values &&
           one.nulls == other.nulls && one.nans == other.nans && one.lower == other.lower &&
           one.upper == other.upper;
  };
  return facts(first) == facts(second) &&
         std::ranges::equal(first.file->metrics, second.file->metrics, is_same_column);
}

TEST(RoundTrip, ManifestsAndTheirList) {
  for_many_seeds([](Dice& dice) {
    const Json metadata = any_table(dice);
    Strings files(dice.below(4));
    std::vector<std::shared_ptr<const Manifest>> manifests;
    for (std::string& file : files) {
      Manifest manifest = any_manifest(dice, metadata);
      file = encode_manifest(metadata, manifest.entries);
      manifest.length = file.size();
      manifest.list_record = describe_in_list(metadata, manifest);
      manifests.push_back(std::make_shared<const Manifest>(std::move(manifest)));
    }
    const std::string list = encode_manifest_list(metadata, Json::object({{"snapshot-id", 1}}), manifests);

    const std::vector<ManifestFile> listed = parse_manifest_list(list);
    ASSERT_EQ(listed.size(), manifests.size());
    avro::Reader reader(list);
    avro::Record record;
    for (std::size_t index = 0; reader.next(record); ++index) {
      const Manifest& written = *manifests[index];
      EXPECT_EQ(listed[index].path, written.path);
      EXPECT_EQ(present(listed[index].length), written.length);
      EXPECT_EQ(present(listed[index].entry_count), std::ssize(written.entries));
      EXPECT_EQ(listed[index].sequence_number, written.sequence_number);
      EXPECT_EQ(listed[index].holds_deletes, written.entries.front().file->content != FileContent::kData);
      const Manifest decoded = decode_manifest(metadata, record, files[index]);
      EXPECT_EQ(decoded.snapshot_id, written.snapshot_id);
      EXPECT_TRUE(std::ranges::equal(decoded.entries, written.entries, is_same_entry)) << index;
      EXPECT_EQ(decoded.list_record, written.list_record);
    }
  });
}

TEST(RoundTrip, AListThatHasLostManifestsIsDamaged) {
  for_many_seeds([](Dice& dice) {
    Storage storage = storage_in_memory();
    Json metadata = any_table(dice);
    const FileSet first = FileSet().next(metadata, {.added = {any_file(dice, metadata, false)}}, storage);
    const bool loses_deletes = dice.flip();
    const FileSet second =
        first.next(metadata, {.added = {any_file(dice, metadata, loses_deletes)}}, storage);
    const std::vector<Snapshot> snapshots = TableMetadata(metadata).snapshots;
    const Snapshot& last = snapshots.back();
    const auto check_counts = [&] { check_list_is_whole(last, read_manifests_of(last, storage), storage); };
    const auto count_files = [&] { return FileSet(metadata, second.snapshot_id(), storage).files().size(); };
    check_counts();
    EXPECT_EQ(count_files(), 2U);

    // Some writers' lists count too few files.
    std::vector<ManifestFile> undercounted = read_manifests_of(last, storage);
    undercounted.front().entry_count = 0;
    check_list_is_whole(last, undercounted, storage);

    storage.replace(last.manifest_list, storage.read(snapshots.front().manifest_list));
    EXPECT_TRUE(fails_with(Fault::kDamaged, "cut short", check_counts));
    EXPECT_TRUE(fails_with(Fault::kDamaged, "cut short", count_files));
  });
}

// With runs, and with lone positions below and above 2^32.
std::vector<std::int64_t> any_positions(Dice& dice) {
  std::set<std::int64_t> positions;
  for (std::size_t runs = dice.below(6) + 1; runs > 0; --runs) {
    const std::int64_t start = dice.count();
    for (std::int64_t left = dice.flip() ? 1 : dice.between(1, 100); left > 0; --left)
      positions.insert(start + left - 1);
  }
  return {positions.begin(), positions.end()};
}

// It changes the order of paths.
std::string moved(std::string_view path) { return format("/{:08x}{}", crc32(path), path); }
std::string moved_back(std::string_view path) { return std::string(path.substr(9)); }

TEST(RoundTrip, DeletionVectorsInAPuffinFileThatIsMappedThereAndBack) {
  for_many_seeds([](Dice& dice) {
    Storage storage = storage_in_memory();
    std::vector<FilePointer> files(dice.below(4) + 1);
    std::vector<std::vector<std::int64_t>> positions;
    for (FilePointer& file : files) {
      file = std::make_shared<const DataFile>(DataFile{.path = "/data/" + dice.text()});
      positions.push_back(any_positions(dice));
    }
    const std::vector<DataFile> entries = write_deletion_vectors(
        storage, "/memory/vectors", files, [&](std::size_t index) { return positions[index]; });
    const std::string original = storage.read("/memory/vectors");

    const std::string there =
        map_position_deletes(Spool(original), FileFormat::kPuffin, moved).bytes.read_all();
    const Json footer = present(PuffinFile::parse(there)).footer;
    ASSERT_EQ(entries.size(), files.size());
    for (std::size_t at = 0; at < files.size(); ++at) {
      const ByteRange range = entries[at].vector;
      EXPECT_EQ(read_deletion_vector(there.substr(range.offset, range.length)), positions[at]);
      EXPECT_EQ(footer["blobs"].items().at(at)["properties"].string("referenced-data-file"),
                moved(files[at]->path));
    }
    EXPECT_EQ(map_position_deletes(Spool(there), FileFormat::kPuffin, moved_back).bytes.read_all(), original);
  });
}

DeletedRows rows_in(std::string_view file) {
  const PositionDeletes deletes = read_position_deletes(std::string(file), FileFormat::kParquet);
  EXPECT_TRUE(std::ranges::is_sorted(deletes.runs, {}, &PathRun::path));
  DeletedRows rows;
  for (const PathRun& run : deletes.runs) {
    const auto first = deletes.positions.begin() + run.first_row;
    rows[run.path].assign(first, first + run.rows);
  }
  return rows;
}

TEST(RoundTrip, APositionDeleteFileThatIsMappedThereAndBack) {
  for_many_seeds([](Dice& dice) {
    DeletedRows rows;
    DeletedRows moved_rows;
    for (std::size_t left = dice.below(4) + 1; left > 0; --left) {
      const std::string path = "/data/" + dice.text();
      moved_rows[moved(path)] = rows[path] = any_positions(dice);
    }
    Storage storage = storage_in_memory();
    write_position_deletes(storage, "/memory/deletes", {}, rows);
    const std::string original = storage.read("/memory/deletes");
    EXPECT_EQ(rows_in(original), rows);

    const DeleteFile there = map_position_deletes(Spool(original), FileFormat::kParquet, moved);
    EXPECT_EQ(rows_in(there.bytes.read_all()), moved_rows);
    EXPECT_EQ(present(there.facts.lower_path), moved_rows.begin()->first);
    EXPECT_EQ(present(there.facts.upper_path), moved_rows.rbegin()->first);
    EXPECT_EQ(rows_in(map_position_deletes(there.bytes, FileFormat::kParquet, moved_back).bytes.read_all()),
              rows);
  });
}

Json any_json(Dice& dice, int depth) {
  const std::size_t kind = dice.below(depth > 0 ? 7 : 5);
  if (kind == 0) return {};
  if (kind == 1) return dice.flip();
  if (kind == 2) return dice.integer();
  if (kind == 3) return Json::number(dice.pick({"1.10", "-0.0", "1E+300", "123456789012345678901234567890"}));
  if (kind == 4) return dice.text();
  Json inner = kind == 5 ? Json::array() : Json::object();
  while (dice.flip()) {
    Json item = any_json(dice, depth - 1);
    if (inner.is_array()) {
      inner.push_back(std::move(item));
    } else {
      inner.set(dice.text(), std::move(item));
    }
  }
  return inner;
}

TEST(RoundTrip, MetadataKeepsUnknownFieldsThroughAFileAndACommit) {
  for_many_seeds([](Dice& dice) {
    Storage storage = storage_in_memory();
    Json metadata = any_table(dice);
    FileSet().next(metadata, {.added = {any_file(dice, metadata, false)}}, storage);
    const auto add_unknown = [&](Json& object) { object.set("x-" + dice.text(), any_json(dice, 3)); };
    add_unknown(metadata);
    add_unknown(metadata.edit("refs").edit("main"));
    for (const char* list : {"schemas", "partition-specs", "sort-orders", "snapshots", "snapshot-log"}) {
      for (Json& item : metadata.edit(list).items()) {
        add_unknown(item);
        if (!item.has("fields")) continue;
        for (Json& member : item.edit("fields").items()) add_unknown(member);
      }
    }

    const Json parsed = parse_metadata_file(
        encode_metadata_file(metadata, dice.pick({"v1.metadata.json", "v1.gz.metadata.json"})));
    EXPECT_EQ(parsed.dump(), metadata.dump());

    const Json updated = apply_table_updates(
        parsed, Json::parse(R"([{"action": "set-properties", "updates": {"colour": "red"}}])"), 0);
    metadata.edit("properties").set("colour", "red");
    metadata.set("last-updated-ms", metadata.integer("last-updated-ms") + 1);
    EXPECT_EQ(updated.dump(), metadata.dump());
  });
}

}  // namespace
}  // namespace serac
