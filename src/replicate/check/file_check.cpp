#include "replicate/check/file_check.h"

#include <algorithm>

#include "base/error.h"
#include "replicate/check/compare_deletes.h"
#include "replicate/check/compare_manifests.h"
#include "storage/path.h"
#include "transfer/compare.h"

namespace serac {
namespace {

void check_length(std::uint64_t actual, std::uint64_t recorded) {
  if (actual != recorded) fail(Fault::kDamaged, "it is {} bytes long, and should be {}", actual, recorded);
}

}  // namespace

FileCheck::FileCheck(const Storage& source, const Storage& target, const Placement& placement,
                     TransferResources& resources, bool compare_bytes, Findings& findings)
    : source_(source),
      target_(target),
      placement_(placement),
      source_fence_(placement.paths.source_roots()),
      target_fence_(placement.paths.roots()),
      resources_(resources),
      compare_bytes_(compare_bytes),
      findings_(findings) {}

std::uint64_t FileCheck::run(const TableMetadata& source, const TableMetadata& replica) {
  // What has a counterpart comes first, since each file is looked at only once.
  for (const bool paired : {true, false}) {
    const std::vector<ManifestPair> manifests = check_lists(source, replica, paired);
    resources_.pool().for_each(manifests.size(),
                               [&](std::size_t index) { check_manifest(manifests[index]); });
  }
  std::vector<FilePair> statistics;
  for (const StatisticsFile& file : replica.statistics) {
    if (!is_first_sight(file.path)) continue;
    FilePair& pair = statistics.emplace_back(file.path, file.size);
    for (const StatisticsFile& original : source.statistics) {
      if (!corresponds(original.path, file.path, placement_.paths)) continue;
      pair.source_path = original.path;
      pair.source_size = original.size;
    }
  }
  check_files(statistics);
  return files_;
}

std::vector<FileCheck::ManifestPair> FileCheck::check_lists(const TableMetadata& source,
                                                            const TableMetadata& replica, bool paired) {
  std::vector<ManifestPair> manifests;
  resources_.pool().for_each(replica.snapshots.size(), [&](std::size_t index) {
    const Snapshot* original = source.find_snapshot(replica.snapshots[index].id);
    if ((original != nullptr) != paired) return;
    for (ManifestPair& manifest : check_list(original, replica.snapshots[index])) {
      // Each list records the length anew, and readers go by it.
      if (!is_first_sight(cat("{} {}", manifest.replica.path, manifest.replica.length.value_or(0)))) continue;
      const std::scoped_lock lock(mutex_);
      manifests.push_back(std::move(manifest));
    }
  });
  return manifests;
}

std::vector<FileCheck::ManifestPair> FileCheck::check_list(const Snapshot* source, const Snapshot& replica) {
  std::string original;
  std::vector<ManifestFile> originals;
  if (source != nullptr && !source->manifest_list.empty()) {
    const std::string path = readable(source->manifest_list);
    original = source_.read(path);
    originals = while_reading(path, [&] { return parse_manifest_list(original); });
  } else if (source != nullptr) {
    originals = read_manifests_of(*source, source_);
  }

  std::vector<ManifestFile> copies;
  blaming(replica.manifest_list, std::nullopt, [&] {
    if (replica.manifest_list.empty()) {
      copies = read_manifests_of(replica, target_);
      return;
    }
    const std::string bytes = read_replica(replica.manifest_list);
    if (!original.empty()) compare_manifest_lists(original, bytes, placement_);
    copies = parse_manifest_list(bytes);
  });
  std::vector<ManifestPair> pairs;
  pairs.reserve(copies.size());
  for (std::size_t i = 0; i < copies.size(); ++i) {
    pairs.push_back({std::move(copies[i]), i < originals.size() ? originals[i].path : ""});
  }
  return pairs;
}

void FileCheck::check_manifest(const ManifestPair& manifest) {
  std::string original;
  if (!manifest.source_path.empty()) {
    const std::string path = readable(manifest.source_path);
    original = source_.read(path);
    while_reading(path, [&] { return for_each_entry(original, [](const ManifestEntry&) {}); });
  }
  std::vector<FilePair> files;
  const auto note = [&](const ManifestEntry* source, const ManifestEntry& entry) {
    if (!entry.is_live()) return;
    FilePair file{std::string(entry.path), entry.size};
    if (source != nullptr && !placement_.shares_data) {
      file.source_path = source->path;
      file.source_size = source->size;
    }
    if (entry.holds_paths()) {
      file.delete_format = entry.format();
      file.lower_bound = entry.path_bound(field::kLowerBounds);
      file.upper_bound = entry.path_bound(field::kUpperBounds);
      if (file.lower_bound && file.lower_bound == file.upper_bound) check_spelling(*file.lower_bound);
      if (const auto data_file = entry.file.optional_bytes(field::kReferencedDataFile))
        check_spelling(*data_file);
    } else {
      check_spelling(entry.path);
    }
    files.push_back(std::move(file));
  };
  const bool sound = blaming(manifest.replica.path, manifest.replica.length, [&] {
    const std::string bytes = read_replica(manifest.replica.path);
    check_length(bytes.size(), manifest.replica.length.value_or(bytes.size()));
    if (original.empty()) {
      for_each_entry(bytes, [&](const ManifestEntry& entry) { note(nullptr, entry); });
    } else {
      compare_manifests(
          original, bytes, placement_,
          [&](const ManifestEntry& source, const ManifestEntry& entry) { note(&source, entry); });
    }
  });
  if (!sound) return;
  std::erase_if(files,
                [&](const FilePair& file) { return !is_first_sight(cat("{} {}", file.path, file.size)); });
  check_files(files);
}

void FileCheck::check_files(const std::vector<FilePair>& files) {
  resources_.pool().for_each(files.size(),
                             [&](std::size_t index) { check_file(with_original(files[index])); });
  const std::scoped_lock lock(mutex_);
  files_ += files.size();
}

// The source may still have a file whose snapshot it has expired.
FileCheck::FilePair FileCheck::with_original(FilePair file) const {
  if (!compare_bytes_ || !file.source_path.empty() || placement_.shares_data) return file;
  const auto original = placement_.paths.original_of(file.delete_format ? plain_name(file.path) : file.path);
  const auto found = original ? source_.stat(readable(*original)) : std::nullopt;
  if (!original || !found || (!file.delete_format && found->size != file.size)) return file;
  file.source_path = *original;
  file.source_size = found->size;
  return file;
}

void FileCheck::check_file(const FilePair& file) {
  const bool present = blaming(file.path, file.size, [&] {
    if (!placement_.shares_data) check_inside(file.path);
    const std::optional<FileInfo> found = target_.stat(file.path);
    if (!found) fail(Fault::kNotFound, "it is missing");
    check_length(found->size, file.size);
  });
  if (!present || file.source_path.empty()) return;
  if (file.delete_format) {
    if (compare_bytes_) check_deletes(file, *file.delete_format);
    return;
  }
  // The sizes that the two record differ after --fix-sizes.
  if (!compare_bytes_ && file.size == file.source_size) return;
  const std::string from = readable(file.source_path);
  const std::optional<FileInfo> original = source_.stat(from);
  if (!original) fail(Fault::kNotFound, "{} does not exist", from);
  if (original->size != file.size && file.size == file.source_size) {
    fail(Fault::kDamaged, "the source is damaged: {} is {} bytes long, and should be {}", from,
         original->size, file.size);
  }
  if (original->size != file.size ||
      (compare_bytes_ && !same_bytes(source_, from, target_, file.path, file.size, resources_))) {
    findings_.add_damaged(file.path, file.size,
                          cat("its bytes differ from those of {}; a repair keeps them beside it, in case it "
                              "is the source that is damaged",
                              from));
  }
}

void FileCheck::check_deletes(const FilePair& file, FileFormat format) {
  const std::string from = readable(file.source_path);
  resources_.with_memory(file.size * kDeleteDecodingFactor, [&] {
    const std::string original = source_.read(from);
    const DeleteFile expected = while_reading(from, [&] {
      return map_position_deletes(original, format,
                                  [&](std::string_view path) { return placement_.paths.target_of(path); });
    });
    blaming(file.path, file.size, [&] {
      for (const std::string& data_file : compare_deletes(expected.bytes, read_replica(file.path), format)) {
        check_spelling(data_file);
        if (data_file < file.lower_bound.value_or(data_file) ||
            data_file > file.upper_bound.value_or(data_file)) {
          fail(Fault::kDamaged, "its bounds leave out {}, so readers would not apply its deletes", data_file);
        }
      }
    });
  });
}

void FileCheck::check_spelling(std::string_view data_file) {
  if (placement_.shares_data || data_file.empty()) return;
  const Hash128 place = hash128(canonical_path(data_file));
  const std::uint64_t spelling = hash128(data_file).low;
  const std::scoped_lock lock(mutex_);
  if (spellings_.emplace(place, spelling).first->second == spelling) return;
  fail(Fault::kDamaged, "it spells {} unlike the rest of the replica, and deletes match by spelling",
       data_file);
}

std::string FileCheck::readable(const std::string& source_path) const {
  std::string path = placement_.paths.readable(source_path);
  source_fence_.check(path);
  return path;
}

void FileCheck::check_inside(const std::string& path) const {
  if (!placement_.paths.spelling_of(path)) fail(Fault::kDamaged, "it lies outside the replica");
  if (target_fence_.leads_out(path)) fail(Fault::kDamaged, "a symbolic link leads it out of the replica");
}

std::string FileCheck::read_replica(const std::string& path) const {
  check_inside(path);
  return target_.read(path);
}

bool FileCheck::is_first_sight(std::string_view path) {
  const std::scoped_lock lock(mutex_);
  return seen_.insert(hash128(path)).second;
}

bool FileCheck::blaming(const std::string& path, std::optional<std::uint64_t> length,
                        const std::function<void()>& check) {
  try {
    check();
    return true;
  } catch (const Error& error) {
    if (error.fault() != Fault::kNotFound && error.fault() != Fault::kDamaged) throw;
    findings_.add_damaged(path, length, error.fault() == Fault::kNotFound ? "it is missing" : error.what());
    return false;
  }
}

}  // namespace serac
