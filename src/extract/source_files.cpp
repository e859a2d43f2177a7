#include "extract/source_files.h"

#include <algorithm>
#include <ranges>

#include "avro/container.h"
#include "base/hash.h"
#include "iceberg/write/manifest_codec.h"

namespace serac::extract {
namespace {

using DeletePointer = std::shared_ptr<const DeleteSource>;

std::string partition_key(const Spec& spec, const DataFile& file) {
  std::string key;
  for (const auto& [transform, value] : std::views::zip(spec.transforms, file.partition)) {
    if (transform != "void") key += format("{}:{} ", file.spec_id, value ? to_hex(*value) : "null");
  }
  return key;
}

Range range_of_paths(const DataFile& file) {
  return Range::of_metrics(file, {field::kDeletePath.id, ValueType{Primitive::kString}, true});
}

// Finds the deletes that may apply to a data file, by the rules of the table spec.
class DeleteIndex {
 public:
  explicit DeleteIndex(const SourceTable& source) : source_(source) {}

  void add(const FileEntry& entry) {
    const DataFile& file = *entry.file;
    const auto pointer = std::make_shared<const DeleteSource>(
        file, entry.sequence_number, partition_key(source_.spec(file.spec_id), file));
    const Range paths = range_of_paths(file);
    const Value path = !file.referenced_data_file.empty() ? file.referenced_data_file
                       : paths.lower == paths.upper       ? paths.lower
                                                          : std::nullopt;
    (path && file.content == FileContent::kPositionDeletes ? by_path_[*path]
                                                           : by_partition_[pointer->partition])
        .push_back(pointer);
    for (const std::int64_t id : file.equality_ids) {
      if (!columns_.contains(id)) columns_[id] = source_.find_column(id).value_or(FilterColumn{id});
    }
  }

  std::vector<DeletePointer> find(const FileEntry& data) const {
    std::vector<DeletePointer> found;
    const auto take_from = [&](const auto& lists, const std::string& key) {
      const auto list = lists.find(key);
      if (list == lists.end()) return;
      for (const DeletePointer& one : list->second) {
        if (may_apply(*one, data)) found.push_back(one);
      }
    };
    take_from(by_path_, data.file->path);
    take_from(by_partition_, "");
    if (const std::string key = partition_key(source_.spec(data.file->spec_id), *data.file); !key.empty())
      take_from(by_partition_, key);
    // A vector holds all the position deletes of its file.
    const auto is_vector = [](const DeletePointer& one) { return one->file.format == FileFormat::kPuffin; };
    if (std::ranges::any_of(found, is_vector))
      std::erase_if(found, [&](const DeletePointer& one) {
        return one->file.content == FileContent::kPositionDeletes && !is_vector(one);
      });
    std::ranges::sort(found, {}, [](const DeletePointer& one) { return std::string_view(one->file.path); });
    return found;
  }

 private:
  bool may_apply(const DeleteSource& deletes, const FileEntry& data) const {
    const DataFile& file = deletes.file;
    if (file.content == FileContent::kPositionDeletes)
      return deletes.sequence_number >= data.sequence_number &&
             Range::of_value(data.file->path).may_overlap(range_of_paths(file), {Primitive::kString});
    return deletes.sequence_number > data.sequence_number &&
           std::ranges::all_of(file.equality_ids, [&](std::int64_t id) {
             const FilterColumn& column = columns_.at(id);
             return !column.type || Range::of_metrics(file, column)
                                        .may_overlap(Range::of_metrics(*data.file, column), *column.type);
           });
  }

  const SourceTable& source_;
  std::map<std::string, std::vector<DeletePointer>> by_path_;
  std::map<std::string, std::vector<DeletePointer>> by_partition_;
  std::map<std::int64_t, FilterColumn> columns_;
};

bool may_have_rows(const SourceTable& source, const avro::Record& listed, const Filter& filter) {
  std::vector<Range> ranges;
  for (const avro::Record& summary : listed.records(field::kPartitions)) {
    const auto bound = [&](avro::FieldKey key) {
      return summary.optional_bytes(key).transform([](auto bytes) { return std::string(bytes); });
    };
    const std::optional<std::size_t> nulls = summary.index_of(field::kContainsNull);
    ranges.push_back({bound(field::kLowerBound), bound(field::kUpperBound),
                      !nulls || summary.encoded(*nulls) != std::string(1, '\0')});
  }
  return source.spec(ManifestFile::from(listed).spec_id).reduce(filter, ranges).op != Filter::Op::kFalse;
}

// Calls `visit` for the live entries of the data manifests or of the delete manifests, from many threads.
void visit_entries(const SourceTable& source, const std::string& list, bool of_deletes, const Filter& filter,
                   ThreadPool& pool, const std::function<void(const FileEntry&)>& visit) {
  constexpr std::size_t kManifestsAtOnce = 8;
  avro::Reader reader(list);
  Strings wanted;
  for (avro::Record listed; reader.next(listed);) {
    if (ManifestFile::from(listed).holds_deletes == of_deletes && may_have_rows(source, listed, filter))
      listed.write(wanted.emplace_back());
  }
  const auto read = [&](std::size_t index) {
    avro::Decoder decoder(wanted[index]);
    const avro::Record listed(reader.type(), decoder);
    const std::string path(listed.bytes(field::kManifestPath));
    const std::string bytes = source.storage.read(path);
    const Manifest manifest =
        while_reading(path, [&] { return decode_manifest(source.metadata, listed, bytes); });
    if (ManifestFile::from(listed).entry_count > std::ssize(manifest.entries))
      fail(Fault::kDamaged, "{}: it is cut short", path);
    std::ranges::for_each(manifest.entries | std::views::filter(&FileEntry::is_live), visit);
  };
  pool.for_each(wanted.size(), read, kManifestsAtOnce);
}

}  // namespace

std::string SourceFile::question() const {
  std::string text = key + filter.describe();
  for (const DeletePointer& one : deletes) text += format("{} {}\n", one->file.path, one->file.vector.offset);
  return fingerprint(text, 24);
}

std::vector<SourceFile> list_source_files(const SourceTable& source, const Filter& filter, ThreadPool& pool) {
  const std::optional<std::int64_t> current = source.table.current_snapshot_id;
  if (!current) return {};
  const Snapshot& snapshot = *source.table.find_snapshot(*current);
  if (snapshot.manifest_list.empty())
    fail(Fault::kRefused, "its current snapshot has no manifest list; commit to it once with any engine");
  const std::string list = source.storage.read(snapshot.manifest_list);
  while_reading(snapshot.manifest_list,
                [&] { check_list_is_whole(snapshot, parse_manifest_list(list), source.storage); });

  std::mutex mutex;
  DeleteIndex deletes(source);
  visit_entries(source, list, true, filter, pool, [&](const FileEntry& entry) {
    const std::scoped_lock lock(mutex);
    deletes.add(entry);
  });
  std::vector<SourceFile> files;
  visit_entries(source, list, false, filter, pool, [&](const FileEntry& entry) {
    const DataFile& file = *entry.file;
    const std::vector<Range> partition(std::from_range,
                                       file.partition | std::views::transform(Range::of_value));
    Filter rest = reduce_by_metrics(source.spec(file.spec_id).reduce(filter, partition), file);
    if (rest.op == Filter::Op::kFalse) return;
    SourceFile found{{.format = file.format,
                      .path = file.path,
                      .size = file.size,
                      .rows = file.rows,
                      .spec_id = file.spec_id,
                      .partition = file.partition},
                     entry.sequence_number,
                     "",
                     std::move(rest),
                     deletes.find(entry)};
    const std::scoped_lock lock(mutex);
    files.push_back(std::move(found));
  });
  std::ranges::sort(files, {},
                    [](const SourceFile& one) { return std::tie(one.file.path, one.sequence_number); });
  // A file that was added twice has its rows twice.
  for (std::size_t index = 0, repeats = 0; index < files.size(); ++index) {
    const DataFile& file = files[index].file;
    repeats = index > 0 && files[index - 1].file.path == file.path ? repeats + 1 : 0;
    files[index].key = fingerprint(
        format("{} {} {} {}", file.path, file.size, partition_key(source.spec(file.spec_id), file), repeats),
        24);
  }
  return files;
}

}  // namespace serac::extract
