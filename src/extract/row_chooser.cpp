#include "extract/row_chooser.h"

#include <algorithm>
#include <bit>
#include <ranges>
#include <set>

#include "base/bytes.h"
#include "iceberg/position_deletes.h"

namespace serac::extract {
namespace {

constexpr std::size_t kDeleteFilesAtOnce = 4;

// One batch of the columns with these ids.
class Batch {
 public:
  Batch(const std::vector<std::int64_t>& ids, std::span<const rewrite::Values> columns)
      : ids_(ids), columns_(columns) {}

  std::size_t size() const { return columns_.front().size(); }

  // For each row, whether it passes.
  std::vector<char> test(const Filter& filter) const {
    std::vector<char> passes(size(), filter.op == Filter::Op::kOr ? 0 : 1);
    if (filter.is_test())
      std::ranges::transform(column(filter.column.id), passes.begin(),
                             [&](const auto& value) { return filter.passes(value); });
    for (const Filter& part : filter.parts) {
      for (const auto [all, one] : std::views::zip(passes, test(part)))
        all = filter.op == Filter::Op::kOr ? std::max(all, one) : std::min(all, one);
    }
    return passes;
  }

  std::vector<Hash128> keys(const std::vector<std::int64_t>& ids) const {
    std::vector<Hash128> hashes(size());
    std::string key;
    for (std::size_t row = 0; row < hashes.size(); ++row) {
      key.clear();
      for (const std::int64_t id : ids) {
        const std::optional<std::string_view>& value = column(id)[row];
        key += little_endian(value ? std::ssize(*value) : -1);
        key += value.value_or("");
      }
      hashes[row] = hash128(key);
    }
    return hashes;
  }

 private:
  const rewrite::Values& column(std::int64_t id) const {
    return columns_[static_cast<std::size_t>(std::ranges::find(ids_, id) - ids_.begin())];
  }

  const std::vector<std::int64_t>& ids_;
  const std::span<const rewrite::Values> columns_;
};

void read_batches(const SourceTable& source, const DataFile& file, const Footer& footer,
                  const std::vector<std::int64_t>& ids, const std::function<void(const Batch&)>& visit) {
  std::vector<rewrite::Column> columns;
  columns.reserve(ids.size());
  for (const std::int64_t id : ids) columns.push_back(source.path_to(id));
  rewrite::read_values(source.input_of(file, footer, std::move(columns)),
                       [&](std::span<const rewrite::Values> values) { visit(Batch(ids, values)); });
}

void leave_out(std::string& bits, std::size_t row) {
  if (row / 8 < bits.size())
    bits[row / 8] = static_cast<char>(static_cast<unsigned char>(bits[row / 8]) & ~(1U << (row % 8)));
}

}  // namespace

RowChooser::RowChooser(const SourceTable& source, const std::vector<const SourceFile*>& files,
                       ThreadPool& pool)
    : source_(source) {
  std::set<const DeleteSource*> needed;
  for (const SourceFile* file : files) {
    for (const auto& deletes : file->deletes) {
      if (deletes->file.format == FileFormat::kPuffin) continue;
      needed.insert(deletes.get());
      if (deletes->file.content == FileContent::kPositionDeletes)
        positions_[file->file.path][deletes->file.path];
    }
  }
  const std::vector<const DeleteSource*> all(needed.begin(), needed.end());
  const auto load = [&](std::size_t index) {
    all[index]->file.content == FileContent::kPositionDeletes ? load_positions(*all[index])
                                                              : load_keys(*all[index]);
  };
  pool.for_each(all.size(), load, kDeleteFilesAtOnce);
}

void RowChooser::load_positions(const DeleteSource& deletes) {
  const DataFile& file = deletes.file;
  const std::string bytes = source_.storage.read(file.path);
  const PositionDeletes read =
      while_reading(file.path, [&] { return read_position_deletes(bytes, file.format); });
  if (std::ssize(read.positions) < file.rows) fail(Fault::kDamaged, "{}: it is cut short", file.path);
  const std::scoped_lock lock(loading_);
  for (const PathRun& run : read.runs) {
    if (const auto wanted = positions_.find(run.path); wanted != positions_.end())
      wanted->second[file.path].append_range(read.of(run));
  }
}

void RowChooser::load_keys(const DeleteSource& deletes) {
  const std::vector<std::int64_t>& ids = deletes.file.equality_ids;
  if (ids.empty()) fail(Fault::kDamaged, "{}: its manifest names no column to delete by", deletes.file.path);
  for (const std::int64_t id : ids) {
    if (!source_.path_to(id).kind.empty() && !source_.find_column(id).value_or(FilterColumn{}).type)
      fail(Fault::kRefused, "{}: it deletes by a whole struct, list or map", deletes.file.path);
  }
  std::vector<Hash128> found;
  read_batches(source_, deletes.file, source_.read_footer(deletes.file), ids,
               [&](const Batch& batch) { found.append_range(batch.keys(ids)); });
  const std::scoped_lock lock(loading_);
  Keys& keys = keys_[{deletes.partition, ids}];
  for (const Hash128& key : found) {
    std::int64_t& newest = keys[key];
    newest = std::max(newest, deletes.sequence_number);
  }
}

std::vector<std::int64_t> RowChooser::deleted_positions(const SourceFile& file) const {
  std::vector<std::int64_t> positions;
  for (const auto& one : file.deletes) {
    const DataFile& deletes = one->file;
    if (deletes.format == FileFormat::kPuffin) {
      const std::string blob = source_.storage.at(deletes.path).read(deletes.path, deletes.vector).bytes;
      positions.append_range(while_reading(deletes.path, [&] { return read_deletion_vector(blob); }));
    } else if (deletes.content == FileContent::kPositionDeletes) {
      positions.append_range(positions_.at(file.file.path).at(deletes.path));
    }
  }
  return positions;
}

void RowChooser::test_values(const SourceFile& file, const Footer& footer, std::string& bits) const {
  std::set<Group> groups;
  std::set<std::int64_t> ids;
  file.filter.visit_tests([&](const Filter& test) { ids.insert(test.column.id); });
  for (const auto& deletes : file.deletes) {
    ids.insert_range(deletes->file.equality_ids);
    if (deletes->file.content == FileContent::kEqualityDeletes)
      groups.emplace(deletes->partition, deletes->file.equality_ids);
  }
  if (ids.empty()) return;
  std::size_t first = 0;
  read_batches(source_, file.file, footer, {ids.begin(), ids.end()}, [&](const Batch& batch) {
    for (std::size_t row = first; const char passes : batch.test(file.filter)) {
      if (passes == 0) leave_out(bits, row);
      ++row;
    }
    for (const Group& group : groups) {
      const Keys& deleted = keys_.at(group);
      for (std::size_t row = first; const Hash128& key : batch.keys(group.second)) {
        if (const auto found = deleted.find(key);
            found != deleted.end() && found->second > file.sequence_number)
          leave_out(bits, row);
        ++row;
      }
    }
    first += batch.size();
  });
}

Choice RowChooser::choose(const SourceFile& file, const Footer& footer) const {
  if (footer.rows != file.file.rows)
    fail(Fault::kDamaged, "{}: it has {} rows, and its table records {}", file.file.path, footer.rows,
         file.file.rows);
  const auto rows = static_cast<std::size_t>(footer.rows);
  std::string bits((rows + 7) / 8, '\xff');
  for (std::size_t row = rows; row < bits.size() * 8; ++row) leave_out(bits, row);
  for (const std::int64_t position : deleted_positions(file))
    leave_out(bits, static_cast<std::size_t>(position));
  test_values(file, footer, bits);
  std::size_t count = 0;
  for (const char byte : bits)
    count += static_cast<std::size_t>(std::popcount(static_cast<unsigned char>(byte)));
  if (count == 0 || count == rows) return {std::string(count == 0 ? kNoRows : kAllRows)};
  return {fingerprint(bits, 16), std::move(bits)};
}

}  // namespace serac::extract
