#include "replicate/file_copier.h"

#include <algorithm>
#include <ranges>
#include <unordered_map>

#include "base/clock.h"
#include "base/error.h"
#include "replicate/translate.h"
#include "storage/path.h"
#include "storage/s3/object_lock.h"
#include "transfer/compare.h"

namespace serac {
namespace {

// Bounds the list of files that is in memory, and is still far more than can move at once.
constexpr std::uint64_t kEntriesAtOnce = 50'000;

}  // namespace

FileCopier::FileCopier(const Route& route, SourceFiles& source, Storage& target, WriteMarker& marker,
                       Inventory& inventory, const OperationOptions& options,
                       const std::string& source_location, TableReport& report)
    : route_(route),
      source_(source),
      target_(target),
      marker_(marker),
      inventory_(inventory),
      paths_(inventory.placement().paths),
      options_(options),
      of_source_(source.storage(), source_location, route.resources.pool()),
      of_target_(target, inventory.placement().location, route.resources.pool()),
      checksums_(target, inventory.placement().location),
      report_(report),
      copier_(source.storage(), target, paths_.roots(), route.resources,
              [this](std::uint64_t bytes) { route_.observer.advanced(report_.table, 0, bytes); }) {}

void FileCopier::copy_all(const Plan& plan) {
  std::vector<MissingFile> statistics;
  statistics.reserve(plan.statistics.size());
  for (const StatisticsFile& file : plan.statistics) statistics.push_back({file.path, file.size});
  copy_files(statistics);

  for (std::span rest(plan.manifests); !rest.empty();) {
    std::size_t count = 0;
    for (std::uint64_t entries = 0; count < rest.size() && entries < kEntriesAtOnce;)
      entries += rest[count++].entries;
    copy_manifests(rest.first(count));
    rest = rest.subspan(count);
  }

  std::set<std::string> seen;
  Strings lists;
  for (const Snapshot* snapshot : plan.snapshots) {
    const std::string& list = snapshot->manifest_list;
    if (!list.empty() && seen.insert(list).second) lists.push_back(list);
  }
  route_.resources.pool().for_each(
      lists.size(), [&](std::size_t index) { translate(lists[index], translate_manifest_list); },
      lists.size());
  copier_.flush();
  keep_checksums([&] { checksums_.save(); });
}

void FileCopier::copy_manifests(std::span<const PlannedManifest> manifests) {
  ThreadPool& pool = route_.resources.pool();
  std::mutex mutex;
  std::unordered_map<Hash128, std::uint64_t, Hash128::Hasher> sizes;
  std::vector<MissingFile> files;
  pool.for_each(manifests.size(), [&](std::size_t index) {
    for_each_entry(*source_.read(manifests[index].path), [&](const ManifestEntry& entry) {
      std::optional<MissingFile> file = MissingFile::of(entry, inventory_);
      if (!file) return;
      const Hash128 key = file->key(paths_);
      const std::scoped_lock lock(mutex);
      const auto [first, is_new] = sizes.emplace(key, file->size);
      if (is_new) {
        files.push_back(std::move(*file));
      } else if (first->second != file->size && !route_.settings.fix_sizes && !file->delete_format) {
        fail(Fault::kDamaged,
             "the table records two sizes for {}, {} and {}; --fix-sizes records the true one", file->path,
             first->second, file->size);
      }
    });
  });
  // Every run takes the same order, so what an earlier one finished mostly comes first.
  std::ranges::sort(files, {}, &MissingFile::path);
  if (!files.empty()) copier_.notice_earlier_run(paths_.target_of(files.front().path));
  copy_files(files);
  pool.for_each(
      manifests.size(), [&](std::size_t index) { translate(manifests[index].path, translate_manifest); },
      manifests.size());
}

void FileCopier::copy_files(const std::vector<MissingFile>& files) {
  FileWork work(source_.storage(), target_, route_.resources, paths_.roots());
  route_.resources.pool().for_each(
      files.size(),
      [&](std::size_t index) {
        const MissingFile& file = files[index];
        if (!file.delete_format) return copy(file, work);
        translate_deletes(file, *file.delete_format);
        route_.observer.advanced(report_.table, 1, file.size);
      },
      files.size());
  work.finish();
}

// A restore or a repair copies only from a file that is still as serac once copied it.
std::string FileCopier::expected_checksum(const std::string& from, const std::string& to) {
  if (options_.restore != nullptr) return of_source_.of(from).own;
  if (damage_ == nullptr) return "";
  const FileChecksum recorded = of_target_.of(to);
  if (recorded.own.empty()) return of_source_.of(from).own;
  return recorded.of_original.empty() ? recorded.own : recorded.of_original;
}

CopyTask FileCopier::task_for(const MissingFile& file) {
  CopyTask task{.from = paths_.readable(file.path),
                .to = inventory_.path_of_copy(file.path),
                .size = file.size,
                .accept_other_size = route_.settings.fix_sizes};
  marker_.wait_until_free(task.to);
  task.checksum = expected_checksum(task.from, task.to);
  return task;
}

void FileCopier::note_copy(const CopyTask& task, CopyResult result) {
  inventory_.add_copy(task.to, result.size, true);
  if (!result.copied && route_.settings.lock_ms > 0) extend_lock(target_, task.to);
  // A repair has not compared the files that it leaves.
  if (!result.copied && (damage_ != nullptr || !of_target_.of(task.to).own.empty())) return;
  if (result.checksum.empty())
    result.checksum = read_checksum(target_, task.to, result.size, route_.resources);
  keep_checksums([&] { checksums_.add(task.to, {result.checksum}); });
}

void FileCopier::copy(const MissingFile& file, FileWork& work) {
  const CopyTask task = task_for(file);
  const auto conclude = [this, task](const CopyResult& result, Timing timing) {
    note_copy(task, result);
    if (result.copied) count_copied({task.from, task.to, result.size, timing.start_ms, timing.duration_ms});
    route_.observer.advanced(report_.table, 1, 0);
  };
  // Workers have the credentials for one direction, which a copy within a catalog is not.
  if (damage_ == nullptr && options_.restore == nullptr && &route_.source != &route_.target)
    return work.copy(copier_, task, conclude);
  const std::int64_t start_ms = now_ms();
  const CopyResult result = damage_ != nullptr
                                ? copier_.repair(task, damage_->contains(canonical_path(task.to)))
                                : copier_.copy(task);
  conclude(result, Timing::since(start_ms));
}

void FileCopier::translate_deletes(const MissingFile& file, FileFormat file_format) {
  const std::string from = paths_.readable(file.path);
  const std::int64_t start_ms = now_ms();
  route_.resources.throttle(file.size);
  route_.resources.with_memory(memory_for_deletes(file.size, file_format), [&] {
    const Spool bytes = Spool::of_file(source_.storage(), from, file.size);
    check_size({.from = from, .size = file.size, .accept_other_size = route_.settings.fix_sizes},
               bytes.size());
    DeleteFile translated = while_reading(from, [&] {
      return map_position_deletes(bytes, file_format,
                                  [&](std::string_view path) { return inventory_.path_of_copy(path); });
    });
    if (publish(file.path, bytes.checksum(), translated.bytes, std::move(translated.facts))) {
      count_copied({from, inventory_.path_of_translation(file.path), translated.bytes.size(), start_ms,
                    now_ms() - start_ms});
    }
  });
}

void FileCopier::translate(const std::string& path,
                           std::string (*translator)(std::string_view, const Inventory&)) {
  const auto bytes = source_.read(path);
  publish(path, checksum_of(*bytes),
          Spool(while_reading(path, [&] { return translator(*bytes, inventory_); })));
}

bool FileCopier::publish(const std::string& source_path, const std::string& checksum_of_original,
                         const Spool& bytes, DeleteFileFacts facts) {
  std::string path = plain_name(paths_.target_of(source_path));
  const FileChecksum checksum{bytes.checksum(), checksum_of_original};
  const std::string from = paths_.readable(source_path);
  // Other bytes that say the same are no damage.
  if (const std::string expected = expected_checksum(from, path);
      !expected.empty() && expected != checksum.of_original &&
      (options_.restore != nullptr || of_target_.of(path).own != checksum.own))
    refuse_changed_file(from);
  // Engines cache a file by its path, so one that the source once had must not come back with other bytes.
  const bool may_be_cached = options_.restore != nullptr && of_source_.of(from).of_original != checksum.own;
  WriteOutcome outcome = may_be_cached ? WriteOutcome::kNameTaken : write(path, bytes);
  if (outcome == WriteOutcome::kNameTaken) {
    path = alternative_name(path, bytes.in_memory().value_or(checksum.own));
    outcome = write(path, bytes);
  }
  if (outcome == WriteOutcome::kNameTaken) {
    fail(Fault::kRefused, "{} already exists with other content; run verify --repair", path);
  }
  if (outcome != WriteOutcome::kWritten && route_.settings.lock_ms > 0) extend_lock(target_, path);
  if (outcome == WriteOutcome::kWritten || damage_ == nullptr)
    keep_checksums([&] { checksums_.add(path, checksum); });
  inventory_.add_translation({std::move(path), bytes.size(), std::move(facts)});
  return outcome == WriteOutcome::kWritten;
}

WriteOutcome FileCopier::write(const std::string& path, const Spool& bytes) {
  marker_.wait_until_free(path);
  if (damage_ != nullptr) {
    if (const auto damaged = damage_->find(canonical_path(path)); damaged != damage_->end()) {
      // With another length, the committed state would be wrong until the next one took over.
      if (damaged->second.value_or(bytes.size()) != bytes.size()) return WriteOutcome::kNameTaken;
      return copier_.write(path, bytes, true);
    }
  }
  return copier_.write(path, bytes);
}

void FileCopier::keep_checksums(const std::function<void()>& keep) {
  if (write_beside_table(route_, keep)) return;
  const std::scoped_lock lock(counting_);
  if (!std::ranges::contains(report_.warnings, kNothingBesideTable))
    report_.warnings.emplace_back(kNothingBesideTable);
}

void FileCopier::count_copied(const FileTransfer& transfer) {
  route_.observer.transferred(report_.table, transfer);
  const std::scoped_lock lock(counting_);
  ++report_.files_copied;
  report_.bytes_copied += transfer.bytes;
}

}  // namespace serac
