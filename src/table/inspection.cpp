#include "table/inspection.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <ranges>
#include <unordered_set>

#include "avro/container.h"
#include "base/bytes.h"
#include "iceberg/decode.h"
#include "table/checksums.h"
#include "transfer/compare.h"
#include "transfer/file_work.h"

namespace serac {
namespace {

struct ListedManifest {
  ManifestFile file;
  std::optional<std::int64_t> rows;
  std::vector<std::int64_t> snapshots;
};

struct ListedFile {
  BadFile facts;
  std::optional<FileFormat> format;  // Empty for statistics.
};

std::optional<std::int64_t> rows_listed(const avro::Record& record) {
  const auto added = record.optional_integer(field::kAddedRows);
  const auto existing = record.optional_integer(field::kExistingRows);
  return added && existing ? std::optional(*added + *existing) : std::nullopt;
}

FileKind kind_of_entry(const ManifestEntry& entry) {
  if (entry.content == FileContent::kData) return FileKind::kData;
  return entry.holds_paths() ? FileKind::kPositionDeletes : FileKind::kEqualityDeletes;
}

class Inspector {
 public:
  Inspector(const Storage& storage, const Json& metadata, TransferResources& resources,
            const InspectionOptions& options)
      : storage_(storage),
        metadata_(metadata),
        table_(metadata),
        resources_(resources),
        options_(options),
        checksums_(storage, table_.location, resources.pool()),
        work_(storage, storage, resources) {}

  Inspection run() {
    if (options_.depth != Depth::kMetadata) check_all();
    Inspection result{.problems = bad_ | std::views::values | std::ranges::to<std::vector>(),
                      .files_checked = files_};
    result.last_intact_snapshot = last_intact_snapshot(metadata_, result);
    if (undecoded_ > 0)
      result.warnings.push_back(
          format("serac cannot decode {}, such as {}", count_of(undecoded_, "file"), first_undecoded_));
    if (without_checksum_ > 0)
      result.warnings.push_back(
          format("it has {} without a checksum, in which a changed value would pass; verify --depth bytes "
                 "records them",
                 count_of(without_checksum_, "file")));
    return result;
  }

 private:
  void check_all() {
    ThreadPool& pool = resources_.pool();
    pool.for_each(table_.snapshots.size(), [&](std::size_t index) { check_list(table_.snapshots[index]); });
    const auto manifests =
        manifests_ | std::views::values | std::views::as_rvalue | std::ranges::to<std::vector>();
    const std::size_t bad_lists = bad_.size();
    pool.for_each(manifests.size(), [&](std::size_t index) { check_manifest(manifests[index]); });
    work_.finish();
    // Few tables have damage, so which manifests name a file is not kept in memory.
    if (bad_.size() > bad_lists)
      pool.for_each(manifests.size(), [&](std::size_t index) { blame_snapshots(manifests[index]); });
    std::vector<ListedFile> statistics;
    for (const StatisticsFile& file : table_.statistics) {
      if (is_first_sight(file.path))
        statistics.push_back({{.path = file.path, .kind = FileKind::kStatistics, .size = file.size}});
    }
    check_files(statistics);
    work_.finish();
  }

  // Whether `check` passed. A read that was cut short looks like damage, so it gets a second try.
  bool passes(BadFile file, const std::function<void()>& check) {
    const std::optional<Error> failure = loss_of(check) ? loss_of(check) : std::nullopt;
    if (!failure) return true;
    file.reason = failure->fault() == Fault::kNotFound ? "it is missing" : failure->what();
    const std::scoped_lock lock(mutex_);
    bad_.try_emplace(file.path, file).first->second.snapshots.merge(file.snapshots);
    return false;
  }

  static void check_checksum(const std::string& found, const std::string& recorded) {
    if (found != recorded) fail(Fault::kDamaged, "its checksum is not the one that serac recorded");
  }

  std::string read_whole(const std::string& path) {
    std::string bytes = storage_.read(path);
    const std::string recorded = options_.depth == Depth::kBytes ? checksums_.of(path).own : "";
    if (is_crc32(recorded)) check_checksum(checksum_of(bytes), recorded);
    return bytes;
  }

  void check_list(const Snapshot& snapshot) {
    std::vector<ListedManifest> listed;
    const auto read = [&] {
      listed.clear();
      const std::string bytes = read_whole(snapshot.manifest_list);
      avro::Reader reader(bytes);
      for (avro::Record record; reader.next(record);)
        listed.push_back({ManifestFile::from(record), rows_listed(record)});
      // Some writers' summaries count too many files.
      if (listed.empty()) check_list_is_whole(snapshot, {});
    };
    if (snapshot.manifest_list.empty()) {
      for (const std::string& path : snapshot.manifests) listed.push_back({{.path = path}});
    } else {
      options_.on_file(snapshot.manifest_list);
      if (!passes(
              {.path = snapshot.manifest_list, .kind = FileKind::kManifestList, .snapshots = {snapshot.id}},
              read))
        return;
    }
    const std::scoped_lock lock(mutex_);
    for (const ListedManifest& manifest : listed)
      manifests_.try_emplace(manifest.file.path, manifest).first->second.snapshots.push_back(snapshot.id);
  }

  void check_manifest(const ListedManifest& manifest) {
    const ManifestFile& file = manifest.file;
    options_.on_file(file.path);
    std::vector<ListedFile> files;
    const auto read = [&] {
      files.clear();
      const std::string bytes = read_whole(file.path);
      const std::int64_t entries = for_each_entry(bytes, [&](const ManifestEntry& entry) {
        if (!entry.is_live()) return;
        files.push_back({{.path = std::string(entry.path),
                          .kind = kind_of_entry(entry),
                          .size = entry.size,
                          .rows = entry.file.optional_integer(field::kRecordCount)},
                         entry.format()});
      });
      // Some writers record a wrong length for a whole manifest.
      if (file.length.value_or(bytes.size()) != bytes.size() && file.entry_count != entries)
        fail(Fault::kDamaged, "it is {} bytes long, and should be {}", bytes.size(), file.length.value_or(0));
    };
    if (!passes({file.path,
                 "",
                 file.holds_deletes ? FileKind::kDeleteManifest : FileKind::kManifest,
                 file.length,
                 manifest.rows,
                 {std::from_range, manifest.snapshots}},
                read))
      return;
    std::erase_if(files, [&](const ListedFile& listed) { return !is_first_sight(listed.facts.path); });
    check_files(files);
  }

  void check_files(const std::vector<ListedFile>& files) {
    files_ += files.size();
    resources_.pool().for_each(files.size(), [&](std::size_t index) {
      const ListedFile& file = files[index];
      options_.on_file(file.facts.path);
      if (!passes(file.facts, [&] { check_size(file.facts); }) || options_.depth != Depth::kBytes) return;
      const std::string recorded = checksums_.of(file.facts.path).own;
      const auto check_here = [this, file, recorded] {
        passes(file.facts, [&] { check_bytes(file, recorded); });
      };
      if (!work_.uses_spark() || recorded.empty() || !options_.trusts_checksums) return check_here();
      work_.take_checksum(file.facts.path, file.facts.size.value_or(0), recorded,
                          [recorded, check_here](const std::string& found) {
                            if (found != recorded) check_here();
                          });
    });
  }

  void check_size(const BadFile& file) const {
    const std::optional<FileInfo> found = storage_.stat(file.path);
    if (!found) fail(Fault::kNotFound, "{} does not exist", file.path);
    if (found->size != file.size)
      fail(Fault::kDamaged, "it is {} bytes long, and should be {}", found->size, file.size.value_or(0));
  }

  void check_bytes(const ListedFile& file, const std::string& recorded) {
    const std::uint64_t size = file.facts.size.value_or(0);
    if (!recorded.empty())
      check_checksum(read_checksum(storage_, file.facts.path, size, resources_, recorded), recorded);
    if (recorded.empty() && options_.trusts_checksums) ++without_checksum_;
    if (file.format && (recorded.empty() || !options_.trusts_checksums))
      decode(file.facts, size, *file.format);
  }

  void decode(const BadFile& file, std::uint64_t size, FileFormat file_format) {
    constexpr std::uint64_t kLargestRowGroup = 128 * kMiB;
    std::optional<std::int64_t> rows;
    resources_.throttle(size);
    try {
      resources_.with_memory(std::min(size, kLargestRowGroup),
                             [&] { rows = decode_file(storage_, file.path, size, file_format); });
    } catch (const Error& error) {
      if (error.fault() == Fault::kDamaged) throw error.within("it cannot be decoded");
      if (error.fault() != Fault::kRefused) throw;
      const std::scoped_lock lock(mutex_);
      if (undecoded_++ == 0) first_undecoded_ = error.within(file.path).what();
    }
    if (rows && file.rows >= 0 && rows != file.rows)
      fail(Fault::kDamaged, "it holds {} rows, and should hold {}", *rows, file.rows.value_or(0));
  }

  void blame_snapshots(const ListedManifest& manifest) {
    if (const std::scoped_lock lock(mutex_); bad_.contains(manifest.file.path)) return;
    for_each_entry(storage_.read(manifest.file.path), [&](const ManifestEntry& entry) {
      const std::scoped_lock lock(mutex_);
      const auto bad = bad_.find(entry.path);
      if (!entry.is_live() || bad == bad_.end()) return;
      bad->second.snapshots.insert_range(manifest.snapshots);
      if (entry.format() != FileFormat::kPuffin) return;
      // One file may hold the vectors of several data files.
      auto& vectors = vector_rows_[bad->first];
      vectors[std::string(entry.file.optional_bytes(field::kReferencedDataFile).value_or(""))] =
          entry.file.optional_integer(field::kRecordCount).value_or(0);
      bad->second.rows = std::ranges::fold_left(vectors | std::views::values, std::int64_t{0}, std::plus{});
    });
  }

  bool is_first_sight(const std::string& path) {
    const std::scoped_lock lock(mutex_);
    return seen_.insert(hash128(path)).second;
  }

  const Storage& storage_;
  const Json& metadata_;
  const TableMetadata table_;
  TransferResources& resources_;
  const InspectionOptions& options_;
  Checksums checksums_;
  FileWork work_;
  std::atomic<std::uint64_t> files_ = 0;
  std::atomic<std::uint64_t> without_checksum_ = 0;

  std::mutex mutex_;  // Guards the rest.
  std::map<std::string, ListedManifest> manifests_;
  std::map<std::string, BadFile, std::less<>> bad_;
  std::unordered_set<Hash128, Hash128::Hasher> seen_;
  std::map<std::string, std::map<std::string, std::int64_t>> vector_rows_;
  std::uint64_t undecoded_ = 0;
  std::string first_undecoded_;
};

}  // namespace

std::string_view name_of(FileKind kind) {
  constexpr std::array kNames{"metadata", "manifest-list",    "manifest",         "delete-manifest",
                              "data",     "position-deletes", "equality-deletes", "statistics"};
  return kNames.at(std::to_underlying(kind));
}

bool Inspection::is_intact(std::int64_t snapshot_id) const {
  return std::ranges::none_of(problems,
                              [&](const BadFile& file) { return file.snapshots.contains(snapshot_id); });
}

std::optional<std::int64_t> last_intact_snapshot(const Json& metadata, const Inspection& found) {
  const TableMetadata table(metadata);
  std::vector<std::int64_t> ids;
  for (const Snapshot* snapshot = table.current_snapshot();
       snapshot != nullptr && ids.size() < table.snapshots.size();
       snapshot = table.find_snapshot(snapshot->parent_id.value_or(-1)))
    ids.push_back(snapshot->id);
  // An expired snapshot breaks the line of parents.
  for (const Json& entry : metadata["snapshot-log"].items() | std::views::reverse)
    ids.push_back(entry.integer("snapshot-id"));
  const auto id = std::ranges::find_if(
      ids, [&](std::int64_t one) { return table.find_snapshot(one) != nullptr && found.is_intact(one); });
  return id == ids.end() ? std::nullopt : std::optional(*id);
}

Inspection inspect_table(const Storage& storage, const Json& metadata, TransferResources& resources,
                         const InspectionOptions& options) {
  return Inspector(storage, metadata, resources, options).run();
}

}  // namespace serac
