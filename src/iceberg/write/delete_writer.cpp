#include "iceberg/write/delete_writer.h"

#include "base/bytes.h"
#include "iceberg/columnar/parquet_writer.h"
#include "iceberg/position_deletes.h"

namespace serac {
namespace {

constexpr std::int64_t kRowPositionId = 2'147'483'645;

}  // namespace

DataFile write_position_deletes(Storage& storage, const std::string& path, const DataFile& like,
                                const DeletedRows& rows) {
  ParquetWriter writer({{field::kDeletePath.id, "file_path", {Primitive::kString}, true},
                        {field::kDeletePosition.id, "pos", {Primitive::kLong}, true}});
  std::string row;
  for (const auto& [data_file, positions] : rows) {
    for (const std::int64_t position : positions) {
      row.clear();
      append_cell(row, data_file);
      append_cell(row, little_endian(position));
      writer.add(row);
    }
  }
  return writer.finish({.content = FileContent::kPositionDeletes,
                        .path = path,
                        .spec_id = like.spec_id,
                        .partition = like.partition,
                        .referenced_data_file = rows.size() == 1 ? rows.begin()->first : ""},
                       storage);
}

std::vector<DataFile> write_deletion_vectors(
    Storage& storage, const std::string& path, const std::vector<FilePointer>& files,
    const std::function<std::vector<std::int64_t>(std::size_t)>& positions_of) {
  std::string blobs = "PFA1";
  Json footer = Json::object({{"blobs", Json::array()}, {"properties", Properties{{"created-by", "serac"}}}});
  std::vector<DataFile> entries;
  for (const FilePointer& file : files) {
    const std::vector<std::int64_t> positions = positions_of(entries.size());
    const std::string blob = encode_deletion_vector(positions);
    entries.push_back({.content = FileContent::kPositionDeletes,
                       .format = FileFormat::kPuffin,
                       .path = path,
                       .rows = std::ssize(positions),
                       .spec_id = file->spec_id,
                       .partition = file->partition,
                       .referenced_data_file = file->path,
                       .vector = {blobs.size(), blob.size()}});
    footer.edit("blobs").push_back(
        Json::object({{"type", "deletion-vector-v1"},
                      {"fields", Json::array({kRowPositionId})},
                      {"snapshot-id", -1},
                      {"sequence-number", -1},
                      {"offset", blobs.size()},
                      {"length", blob.size()},
                      {"properties", Properties{{"referenced-data-file", file->path},
                                                {"cardinality", std::to_string(positions.size())}}}}));
    blobs += blob;
  }
  const std::string bytes = PuffinFile{blobs, std::move(footer)}.encode();
  storage.create(path, bytes);
  for (DataFile& entry : entries) entry.size = bytes.size();
  return entries;
}

}  // namespace serac
