#include "iceberg/scan/scan.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/error.h"
#include "iceberg/position_deletes.h"
#include "iceberg/scan/row_source.h"
#include "iceberg/scan/scan_files.h"
#include "iceberg/schema.h"

namespace serac {
namespace {

// The values that a row has in the columns with these ids.
std::string key_of(const Json& row, const Json& type, const std::vector<std::int64_t>& ids) {
  std::string key;
  for (const Json& field : type["fields"].items()) {
    const Json& value = row[field.string("name")];
    key += std::ranges::contains(ids, field.integer("id")) ? value.dump() + ' '
                                                           : key_of(value, field["type"], ids);
  }
  return key;
}

class Scan {
 public:
  Scan(const Json& metadata, const Storage& storage, std::size_t limit)
      : metadata_(metadata),
        storage_(storage),
        limit_(limit),
        name_mapping_(Json::parse_or_null(metadata["properties"]["schema.name-mapping.default"].text())),
        type_(current_schema(metadata)) {}

  std::vector<Json> run(const Snapshot& snapshot) {
    const std::vector<ManifestFile> manifests = read_manifests_of(snapshot, storage_);
    for (const ManifestFile& manifest : manifests) {
      if (manifest.holds_deletes)
        visit(manifest, [&](ScanFile file) { return add_deletes(std::move(file)); });
    }
    for (const ManifestFile& manifest : manifests) {
      if (rows_.size() >= limit_) break;
      if (!manifest.holds_deletes) visit(manifest, [&](const ScanFile& file) { return read_data(file); });
    }
    return std::move(rows_);
  }

 private:
  void visit(const ManifestFile& manifest, const std::function<bool(ScanFile)>& take) const {
    visit_scan_files(metadata_, manifest, storage_, take);
  }

  bool add_deletes(ScanFile file) {
    // Rows are also deleted by columns that have been dropped since.
    for (const std::int64_t id : file.equality_ids) {
      if (column_names(type_).contains(id)) continue;
      const std::vector<Json> schemas = schemas_of(metadata_);
      Json field = find_field(schemas, id);
      if (field.is_null() || std::ranges::none_of(schemas, [&](const Json& schema) {
            return std::ranges::contains(schema["fields"].items(), field);
          })) {
        fail(Fault::kRefused, "{} deletes by column {}, which serac cannot find at the top of any schema",
             file.path, id);
      }
      field.set("name", format("dropped column {}", id));
      type_.edit("fields").push_back(std::move(field));
    }
    deletes_.push_back(std::move(file));
    return true;
  }

  void read_rows(const ScanFile& file, std::function<bool(std::int64_t)> wants,
                 const std::function<bool(Json)>& take) const {
    const auto complete = [&](Json row) {
      for (const Json& field : type_["fields"].items()) {
        const Json& constant = file.identity_values[field["id"].text()];
        if (!constant.is_null()) row.set(field.string("name"), constant);
      }
      return take(std::move(row));
    };
    const RowRequest request{file.path,        file.format, type_, FieldMatcher(name_mapping_),
                             std::move(wants), complete};
    while_reading(file.path, [&] {
      if (file.format == FileFormat::kOther) fail(Fault::kRefused, "serac reads only Parquet, ORC and Avro");
      (file.format == FileFormat::kAvro ? read_avro_rows : read_columnar_rows)(storage_, request);
    });
  }

  std::vector<std::int64_t> deleted_positions(const ScanFile& data) const {
    std::vector<std::int64_t> positions;
    for (const ScanFile& file : deletes_) {
      const bool named = file.referenced_data_file == data.path;
      if (file.content != FileContent::kPositionDeletes || file.sequence_number < data.sequence_number ||
          (!named && (!file.referenced_data_file.empty() || file.partition != data.partition))) {
        continue;
      }
      if (file.format == FileFormat::kPuffin) {
        // A vector holds all the deletes of its file.
        const std::string blob = storage_.at(file.path).read(file.path, file.vector).bytes;
        return while_reading(file.path, [&] { return read_deletion_vector(blob); });
      }
      const std::string bytes = storage_.read(file.path);
      const PositionDeletes deletes =
          while_reading(file.path, [&] { return read_position_deletes(bytes, file.format); });
      for (const PathRun& run : deletes.runs) {
        if (run.path == data.path) positions.append_range(deletes.of(run));
      }
    }
    std::ranges::sort(positions);
    return positions;
  }

  const std::set<std::string>& keys_in(const ScanFile& file) {
    const bool is_new = !keys_.contains(file.path);
    std::set<std::string>& keys = keys_[file.path];
    const auto add = [&](const Json& row) {
      keys.insert(key_of(row, type_, file.equality_ids));
      return true;
    };
    if (is_new) read_rows(file, [](std::int64_t) { return true; }, add);
    return keys;
  }

  bool is_deleted_by_value(const Json& row, const ScanFile& data) {
    return std::ranges::any_of(deletes_, [&](const ScanFile& file) {
      return file.content == FileContent::kEqualityDeletes && file.sequence_number > data.sequence_number &&
             (file.partition.empty() || file.partition == data.partition) &&
             keys_in(file).contains(key_of(row, type_, file.equality_ids));
    });
  }

  bool read_data(const ScanFile& data) {
    const std::vector<std::int64_t> deleted = deleted_positions(data);
    read_rows(
        data, [&](std::int64_t position) { return !std::ranges::binary_search(deleted, position); },
        [&](const Json& row) {
          if (is_deleted_by_value(row, data)) return true;
          Json& values = rows_.emplace_back(Json::array());
          for (const Json& field : current_schema(metadata_)["fields"].items())
            values.push_back(row[field.string("name")]);
          return rows_.size() < limit_;
        });
    return rows_.size() < limit_;
  }

  const Json& metadata_;
  const Storage& storage_;
  const std::size_t limit_;
  const Json name_mapping_;
  Json type_;
  std::vector<ScanFile> deletes_;
  std::map<std::string, std::set<std::string>> keys_;  // By equality delete file.
  std::vector<Json> rows_;
};

}  // namespace

std::vector<Json> read_first_rows(const Json& metadata, const Storage& storage, std::size_t limit) {
  const TableMetadata table(metadata);
  if (!table.current_snapshot_id) return {};
  return Scan(metadata, storage, limit).run(*table.find_snapshot(*table.current_snapshot_id));
}

}  // namespace serac
