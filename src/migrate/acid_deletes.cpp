#include "migrate/acid_deletes.h"

#include <algorithm>
#include <ranges>

#include "base/error.h"
#include "base/hash.h"
#include "iceberg/position_deletes.h"
#include "rewrite/acid.h"
#include "storage/path.h"

namespace serac {
namespace {

using rewrite::RowIdentity;
using Event = std::pair<RowIdentity, std::size_t>;  // With its task.

// A base has rows of all earlier writes.
std::int64_t first_write_of(const HiveFile& file) { return file.writes.is_base ? 0 : file.writes.first; }

std::int64_t rows_of(const HeldRows& held) {
  return std::ranges::fold_left(held.stored | std::views::transform(&DataFile::rows), std::int64_t{0},
                                std::plus{});
}

// A file without events is called BUCKET_ATTEMPT, and perhaps _copy_N.
std::optional<std::int64_t> bucket_of(const HiveFile& file) {
  return parse_integer(split(file_name(file.path), '_').front());
}

// Hive numbers the rows of such files through, in the order of their paths.
RowIdentity first_plain_row(const HeldRows& held, std::span<const HeldRows> partition) {
  const HiveFile& file = *held.file;
  const std::optional<std::int64_t> bucket = bucket_of(file);
  if (!bucket)
    fail(Fault::kRefused, "the name of {} gives no bucket, so deletes cannot be matched with its rows",
         file.path);
  constexpr std::int64_t kFirstCodec = 0x2000'0000;
  RowIdentity first{file.writes.last,
                    kFirstCodec + (*bucket * 0x1'0000) + std::max<std::int64_t>(file.writes.statement, 0)};
  for (const HeldRows& earlier : partition) {
    if (earlier.file->path < file.path && earlier.file->writes == file.writes &&
        bucket_of(*earlier.file) == bucket)
      first.row += rows_of(earlier);
  }
  return first;
}

void visit_identities(const HeldRows& held, std::span<const HeldRows> partition, const Storage& source,
                      const std::function<void(const RowIdentity&)>& visit) {
  const HiveFile& file = *held.file;
  const Store& store = source.at(file.path);
  if (rewrite::holds_events(read_footer(store, file.path, file.size)))
    return rewrite::read_identities(store, file.path, file.size, file.valid, visit);
  RowIdentity identity = first_plain_row(held, partition);
  for (const std::int64_t end = identity.row + rows_of(held); identity.row < end; ++identity.row)
    visit(identity);
}

}  // namespace

std::vector<DeleteTask> plan_deletes(const HiveState& hive, std::span<const HeldRows> held) {
  std::vector<DeleteTask> tasks;
  for (const HiveFile& file : hive.files) {
    if (!file.writes.is_delete) continue;
    const std::span partition(std::ranges::equal_range(held, file.folder, {},
                                                       [](const HeldRows& one) { return one.file->folder; }));
    std::string reached;
    for (const HeldRows& one : partition) {
      for (const FilePointer& stored : one.stored)
        reached += first_write_of(*one.file) <= file.writes.last ? stored->stamp + stored->path : "";
    }
    tasks.push_back({&file, partition, format("{}+{}", file.stamp, fingerprint(reached, 8))});
  }
  return tasks;
}

std::vector<DeletedRows> find_deleted_rows(const std::vector<DeleteTask>& tasks, const Storage& source) {
  std::vector<Event> events;
  for (std::size_t index = 0; index < tasks.size(); ++index) {
    const HiveFile& file = *tasks[index].file;
    rewrite::read_identities(source.at(file.path), file.path, file.size, file.valid,
                             [&](const RowIdentity& identity) { events.emplace_back(identity, index); });
  }
  std::ranges::sort(events);
  std::vector<DeletedRows> deleted(tasks.size());
  const std::span<const HeldRows> partition = tasks.front().partition;
  for (const HeldRows& held : partition) {
    const auto first = std::ranges::lower_bound(events, first_write_of(*held.file), {},
                                                [](const Event& event) { return event.first.write; });
    if (first == events.end() || first->first.write > held.file->writes.last) continue;
    auto part = held.stored.begin();
    std::int64_t position = 0;
    visit_identities(held, partition, source, [&](const RowIdentity& identity) {
      for (; part != held.stored.end() && position == (*part)->rows; ++part) position = 0;
      if (part == held.stored.end())
        fail(Fault::kDamaged, "{} has more rows than were taken from it", held.file->path);
      for (const Event& event : std::ranges::equal_range(first, events.end(), identity, {}, &Event::first))
        deleted[event.second][(*part)->path].push_back(position);
      ++position;
    });
  }
  return deleted;
}

bool has_deletes(const Storage& storage, const DataFile& file, const DeletedRows& rows) {
  DeletedRows found;
  try {
    const PositionDeletes read = read_position_deletes(storage.read(file.path), file.format);
    for (const PathRun& run : read.runs) found[run.path].append_range(read.of(run));
  } catch (const Error& error) {
    if (error.fault() != Fault::kDamaged) throw;
    return false;
  }
  return found == rows;
}

}  // namespace serac
