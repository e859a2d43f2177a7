#include "stream/sink/live_rows.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "base/error.h"
#include "iceberg/columnar/parquet_reader.h"
#include "iceberg/position_deletes.h"
#include "iceberg/write/delete_writer.h"

namespace serac::stream {
namespace {

DeletedRows read_deleted_rows(const DataFile& file, const Storage& storage) {
  if (file.content == FileContent::kEqualityDeletes)
    fail(Fault::kDamaged, "another writer has added equality deletes");
  return while_reading(file.path, [&] {
    DeletedRows rows;
    if (file.format == FileFormat::kPuffin) {
      rows[file.referenced_data_file] =
          read_deletion_vector(storage.at(file.path).read(file.path, file.vector).bytes);
      return rows;
    }
    const PositionDeletes read = read_position_deletes(storage.read(file.path), file.format);
    for (const PathRun& run : read.runs) rows[run.path].append_range(read.of(run));
    return rows;
  });
}

}  // namespace

void LiveFile::kill(std::int64_t position) {
  if (position < 0 || position >= data->rows || is_dead(position)) return;
  dead.resize(static_cast<std::size_t>(data->rows));
  dead[static_cast<std::size_t>(position)] = true;
  ++dead_count;
  unrecorded.push_back(position);
}

void read_live_rows(const LiveFile& file, const std::vector<RowColumn>& columns, const Storage& storage,
                    const RowVisitor& visit) {
  if (file.dead_count == file.data->rows) return;
  read_parquet_rows(storage, *file.data, columns, nullptr, [&](std::int64_t position, std::string_view row) {
    if (!file.is_dead(position)) visit(row);
  });
}

LiveRows::LiveRows(const std::vector<FilePointer>& files, const Storage& storage) {
  for (const FilePointer& file : files) {
    if (file->content != FileContent::kData) continue;
    if (file->format != FileFormat::kParquet)
      fail(Fault::kDamaged, "another writer has added {}, which is not Parquet", file->path);
    add({file});
  }
  for (const FilePointer& file : files) {
    if (file->content == FileContent::kData) continue;
    DeleteFile& listed = deletes.emplace_back(file);
    for (const auto& [path, positions] : read_deleted_rows(*file, storage)) {
      const auto target = data.find(path);
      if (target == data.end()) continue;
      listed.targets.insert(path);
      for (const std::int64_t position : positions) target->second.kill(position);
      target->second.unrecorded = std::vector<std::int64_t>();
    }
  }
}

void LiveRows::add(const std::vector<FilePointer>& data_files) {
  for (const FilePointer& file : data_files) data[file->path].data = file;
}

void LiveRows::dissolve(const FilePointer& delete_file, const Storage& storage) {
  for (const auto& [path, positions] : read_deleted_rows(*delete_file, storage)) {
    if (const auto target = data.find(path); target != data.end())
      target->second.unrecorded.append_range(positions);
  }
  std::erase_if(deletes, [&](const DeleteFile& listed) { return listed.file == delete_file; });
}

std::vector<FilePointer> LiveRows::settle(FileMaker& maker) {
  std::erase_if(data, [](const auto& pair) { return pair.second.dead_count == pair.second.data->rows; });
  maker.writes_vectors ? write_vectors(maker) : write_positions(maker);
  std::erase_if(deletes, [&](const DeleteFile& listed) {
    return std::ranges::none_of(listed.targets, [&](const std::string& path) { return data.contains(path); });
  });
  std::vector<FilePointer> files;
  for (const LiveFile& file : data | std::views::values) files.push_back(file.data);
  for (const DeleteFile& listed : deletes) files.push_back(listed.file);
  return files;
}

void LiveRows::write_positions(FileMaker& maker) {
  // A delete file applies within one partition.
  std::map<std::pair<std::int64_t, Partition>, DeletedRows> by_partition;
  for (auto& [path, file] : data) {
    if (file.unrecorded.empty()) continue;
    std::ranges::sort(file.unrecorded);
    by_partition[{file.data->spec_id, file.data->partition}][path] = std::exchange(file.unrecorded, {});
  }
  for (const DeletedRows& rows : by_partition | std::views::values) {
    const DataFile& like = *data.at(rows.begin()->first).data;
    deletes.push_back({std::make_shared<const DataFile>(write_position_deletes(
                           maker.storage, maker.new_path("-deletes.parquet"), like, rows)),
                       {std::from_range, rows | std::views::keys}});
  }
}

void LiveRows::write_vectors(FileMaker& maker) {
  std::vector<FilePointer> changed;
  std::set<std::string> paths;
  for (auto& [path, file] : data) {
    if (std::exchange(file.unrecorded, {}).empty()) continue;
    changed.push_back(file.data);
    paths.insert(path);
  }
  if (changed.empty()) return;
  // A data file has one vector, which stands for all its earlier deletes.
  for (DeleteFile& listed : deletes)
    std::erase_if(listed.targets, [&](const std::string& path) { return paths.contains(path); });
  const auto positions_of = [&](std::size_t index) {
    const LiveFile& file = data.at(changed[index]->path);
    std::vector<std::int64_t> positions;
    for (std::int64_t position = 0; position < file.data->rows; ++position) {
      if (file.is_dead(position)) positions.push_back(position);
    }
    return positions;
  };
  for (const DataFile& vector :
       write_deletion_vectors(maker.storage, maker.new_path("-deletes.puffin"), changed, positions_of))
    deletes.push_back({std::make_shared<const DataFile>(vector), {vector.referenced_data_file}});
}

}  // namespace serac::stream
