#include "replicate/check/file_check.h"

#include <algorithm>

#include "base/error.h"
#include "replicate/check/compare_deletes.h"
#include "replicate/check/compare_manifests.h"
#include "storage/path.h"
#include "transfer/compare.h"

namespace serac {
namespace {

constexpr const char* kHasChanged = "its checksum is not the one that serac recorded";

void check_length(std::uint64_t actual, std::uint64_t recorded) {
  if (actual != recorded) fail(Fault::kDamaged, "it is {} bytes long, and should be {}", actual, recorded);
}

}  // namespace

FileCheck::FileCheck(const Storage& source, const Storage& target, const Placement& placement,
                     TransferResources& resources, bool compare_bytes, Findings& findings, OnIntact on_intact)
    : source_(source),
      target_(target),
      placement_(placement),
      source_fence_(placement.paths.source_roots()),
      target_fence_(placement.paths.roots()),
      resources_(resources),
      compare_bytes_(compare_bytes),
      findings_(findings),
      on_intact_(std::move(on_intact)),
      checksums_(target, placement.location, resources.pool()),
      work_(source, target, resources) {}

std::uint64_t FileCheck::run(const TableMetadata& source, const TableMetadata& replica) {
  of_source_.emplace(source_, source.location, resources_.pool());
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
  work_.finish();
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
      if (!is_first_sight(format("{} {}", manifest.replica.path, manifest.replica.length.value_or(0))))
        continue;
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
    original = read_original({.path = source->manifest_list, .kind = FileKind::kManifestList},
                             [&](std::string_view bytes) { originals = parse_manifest_list(bytes); });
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
    if (!original.empty()) {
      compare_translation({.path = source->manifest_list, .kind = FileKind::kManifestList},
                          checksum_of(original), replica.manifest_list, Spool(bytes),
                          [&] { compare_manifest_lists(original, bytes, placement_); });
    }
    copies = parse_manifest_list(bytes);
  });
  std::vector<ManifestPair> pairs;
  pairs.reserve(copies.size());
  for (std::size_t i = 0; i < copies.size(); ++i) {
    pairs.push_back({std::move(copies[i]), i < originals.size() ? originals[i] : ManifestFile{}});
  }
  return pairs;
}

void FileCheck::check_manifest(const ManifestPair& manifest) {
  const BadFile of_source{
      .path = manifest.source.path, .kind = FileKind::kManifest, .size = manifest.source.length};
  const std::string original =
      of_source.path.empty() ? "" : read_original(of_source, [&](std::string_view bytes) {
        const std::int64_t entries = for_each_entry(bytes, [](const ManifestEntry&) {});
        if (manifest.source.entry_count != entries)
          check_length(bytes.size(), of_source.size.value_or(bytes.size()));
      });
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
  const bool intact = blaming(manifest.replica.path, manifest.replica.length, [&] {
    const std::string bytes = read_replica(manifest.replica.path);
    check_length(bytes.size(), manifest.replica.length.value_or(bytes.size()));
    if (original.empty()) {
      for_each_entry(bytes, [&](const ManifestEntry& entry) { note(nullptr, entry); });
    } else {
      compare_translation(of_source, checksum_of(original), manifest.replica.path, Spool(bytes), [&] {
        compare_manifests(
            original, bytes, placement_,
            [&](const ManifestEntry& source, const ManifestEntry& entry) { note(&source, entry); });
      });
    }
  });
  if (!intact) return;
  std::erase_if(files,
                [&](const FilePair& file) { return !is_first_sight(format("{} {}", file.path, file.size)); });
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
  if (!present) return compare_bytes_ && !file.delete_format ? check_original(file) : void();
  if (file.source_path.empty()) return compare_bytes_ ? check_against_checksum(file) : void();
  // The sizes that the two record differ after --fix-sizes.
  if (!compare_bytes_ && (file.delete_format || file.size == file.source_size)) return;
  const std::string from = readable(file.source_path);
  const std::optional<FileInfo> original = source_.stat(from);
  const bool has_size = original && (original->size == file.source_size ||
                                     (original->size == file.size && !file.delete_format));
  if (!original || (!has_size && !file.delete_format)) {
    findings_.add_of_source({file.source_path,
                             original
                                 ? format("it is {} bytes long, and should be {}", original->size, file.size)
                                 : "it is missing",
                             file.delete_format ? FileKind::kPositionDeletes : FileKind::kData,
                             file.delete_format ? file.source_size : file.size});
    if (compare_bytes_) check_against_checksum(file);
  } else if (file.delete_format) {
    check_deletes(file, *file.delete_format);
  } else if (original->size != file.size) {
    findings_.add_damaged(file.path, file.size,
                          format("it is {} bytes long, and {} is {}", file.size, from, original->size));
  } else if (compare_bytes_) {
    work_.compare(from, file.path, file.size,
                  [this, file](const std::optional<std::string>& common) { judge_copy(file, common); });
  }
}

// After a switch, the checksums lie beside the table that was the replica.
std::string FileCheck::checksum_of_copy(const FilePair& file) {
  std::string own = checksums_.of(file.path).own;
  return !own.empty() || file.source_path.empty() || file.delete_format || !of_source_
             ? own
             : of_source_->of(file.source_path).own;
}

void FileCheck::check_against_checksum(const FilePair& file) {
  const std::string recorded = checksum_of_copy(file);
  if (recorded.empty()) return;
  work_.take_checksum(file.path, file.size, recorded, [this, file, recorded](const std::string& found) {
    if (found != recorded)
      findings_.add_damaged(file.path, file.size, format("the replica is damaged: {}", kHasChanged));
  });
}

void FileCheck::judge_copy(const FilePair& file, const std::optional<std::string>& common) {
  const std::string recorded = checksums_.of(file.path).own;
  if (common) {
    // What a store has said of a file gives way to what serac has seen.
    if (!is_crc32(recorded)) return on_intact_(file.path, {*common});
    if (recorded == common) return;
  }
  if (checksum_of_copy(file).empty())
    return findings_.add_in_doubt(file.path, file.size, readable(file.source_path));
  check_against_checksum(file);
  check_original(file);
}

void FileCheck::check_original(const FilePair& file) {
  const std::string recorded = file.source_path.empty() ? "" : checksum_of_copy(file);
  if (recorded.empty()) return;
  const std::string from = readable(file.source_path);
  const std::optional<FileInfo> found = source_.stat(from);
  if (!found || found->size != file.size ||
      read_checksum(source_, from, file.size, resources_, recorded) != recorded)
    findings_.add_of_source(
        {file.source_path, found ? kHasChanged : "it is missing", FileKind::kData, file.size});
}

void FileCheck::check_deletes(const FilePair& file, FileFormat file_format) {
  const std::string from = readable(file.source_path);
  const BadFile of_source{
      .path = file.source_path, .kind = FileKind::kPositionDeletes, .size = file.source_size};
  const bool has_checksum = !checksums_.of(file.path).own.empty();
  resources_.with_memory(memory_for_deletes(file.size, file_format), [&] {
    const Spool original = Spool::of_file(source_, from, file.source_size);
    Spool bytes;
    const bool is_as_written = blaming(file.path, file.size, [&] {
      check_inside(file.path);
      bytes = Spool::of_file(target_, file.path, file.size);
      check_checksum(file.path, bytes.checksum());
      if (!has_checksum) compare_deletes(bytes, bytes, file_format);
    });
    DeleteFile expected;
    if (const auto failure = failure_of([&] {
          expected = map_position_deletes(
              original, file_format, [&](std::string_view path) { return placement_.paths.target_of(path); });
        })) {
      if (failure->fault() == Fault::kFailed) throw Error(*failure);
      return findings_.add_of_source({of_source.path, failure->what(), of_source.kind, of_source.size});
    }
    if (!is_as_written) return;
    blaming(file.path, file.size, [&] {
      std::set<std::string> data_files;
      compare_translation(of_source, original.checksum(), file.path, bytes, [&] {
        data_files.insert_range(compare_deletes(expected.bytes, bytes, file_format));
      });
      for (const std::string& data_file : data_files) {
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

std::string FileCheck::read_original(BadFile file, const std::function<void(std::string_view)>& parse) {
  const std::string path = readable(file.path);
  try {
    std::string bytes = source_.read(path);
    parse(bytes);
    return bytes;
  } catch (const Error& error) {
    if (!is_loss(error.fault())) throw error.within(path);
    file.reason = error.fault() == Fault::kNotFound ? "it is missing" : error.what();
  }
  findings_.add_of_source(std::move(file));
  return "";
}

std::string FileCheck::read_replica(const std::string& path) {
  check_inside(path);
  std::string bytes = target_.read(path);
  check_checksum(path, checksum_of(bytes));
  return bytes;
}

void FileCheck::check_checksum(const std::string& path, const std::string& found) {
  const std::string recorded = compare_bytes_ ? checksums_.of(path).own : "";
  if (is_crc32(recorded) && recorded != found) fail(Fault::kDamaged, "{}", kHasChanged);
}

void FileCheck::compare_translation(const BadFile& of_source, const std::string& checksum_of_original,
                                    const std::string& path, const Spool& bytes,
                                    const std::function<void()>& compare) {
  const std::optional<Error> failure = failure_of(compare);
  if (!failure && !compare_bytes_) return;
  const FileChecksum recorded = checksums_.of(path);
  const FileChecksum found{bytes.checksum(), checksum_of_original};
  if (!failure) {
    if (recorded.own.empty()) on_intact_(path, found);
    return;
  }
  const bool can_be_read = !failure_of([&] {
    if (of_source.kind == FileKind::kManifestList) parse_manifest_list(bytes.read_all());
    if (of_source.kind == FileKind::kManifest) for_each_entry(bytes.read_all(), [](const ManifestEntry&) {});
  });
  if (failure->fault() == Fault::kDamaged && recorded.own.empty() && can_be_read) {
    const bool has_length = of_source.kind != FileKind::kManifestList;
    return findings_.add_in_doubt(path, has_length ? std::optional(bytes.size()) : std::nullopt,
                                  readable(of_source.path));
  }
  if (failure->fault() != Fault::kDamaged || recorded.own != found.own ||
      recorded.of_original == found.of_original)
    throw Error(*failure);
  BadFile file = of_source;
  file.reason = kHasChanged;
  findings_.add_of_source(std::move(file));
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
    if (!is_loss(error.fault())) throw;
    findings_.add_damaged(path, length, error.fault() == Fault::kNotFound ? "it is missing" : error.what());
    return false;
  }
}

}  // namespace serac
