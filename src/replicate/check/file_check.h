#pragma once

#include <mutex>
#include <unordered_map>
#include <unordered_set>

#include "replicate/check/findings.h"
#include "storage/local/link_fence.h"
#include "storage/spool.h"
#include "transfer/file_work.h"

namespace serac {

// Follows a replica's metadata down to every file that it can reach, beside the source's where the
// source still has that snapshot.
class FileCheck {
 public:
  // `on_intact` hears of each file without a checksum whose bytes it finds to be right, from many threads.
  using OnIntact = std::function<void(const std::string& path, const FileChecksum&)>;

  FileCheck(const Storage& source, const Storage& target, const Placement& placement,
            TransferResources& resources, bool compare_bytes, Findings& findings, OnIntact on_intact);

  // Returns the number of data, delete and statistics files that it looked at.
  std::uint64_t run(const TableMetadata& source, const TableMetadata& replica);

 private:
  struct ManifestPair {
    ManifestFile replica;
    ManifestFile source;  // Without a path if the source no longer has it.
  };
  struct FilePair {
    std::string path;
    std::uint64_t size = 0;
    std::string source_path;
    std::uint64_t source_size = 0;
    std::optional<FileFormat> delete_format;
    std::optional<std::string> lower_bound;
    std::optional<std::string> upper_bound;
  };

  std::vector<ManifestPair> check_lists(const TableMetadata& source, const TableMetadata& replica,
                                        bool paired);
  std::vector<ManifestPair> check_list(const Snapshot* source, const Snapshot& replica);
  void check_manifest(const ManifestPair& manifest);
  void check_files(const std::vector<FilePair>& files);
  FilePair with_original(FilePair file) const;
  void check_file(const FilePair& file);
  // `common` is the checksum of the copy and its original, if they are the same.
  void judge_copy(const FilePair& file, const std::optional<std::string>& common);
  std::string checksum_of_copy(const FilePair& file);
  void check_against_checksum(const FilePair& file);
  void check_original(const FilePair& file);
  void check_deletes(const FilePair& file, FileFormat file_format);
  void check_spelling(std::string_view data_file);
  std::string readable(const std::string& source_path) const;
  void check_inside(const std::string& path) const;
  // Empty for a manifest or list that is missing or damaged, which becomes a finding.
  std::string read_original(BadFile file, const std::function<void(std::string_view)>& parse);
  std::string read_replica(const std::string& path);
  void check_checksum(const std::string& path, const std::string& found);
  // Runs `compare` on a translated file and its original, and blames the one that has changed.
  void compare_translation(const BadFile& of_source, const std::string& checksum_of_original,
                           const std::string& path, const Spool& bytes, const std::function<void()>& compare);
  bool is_first_sight(std::string_view path);
  // Whether `check` passed. What it throws about damage or absence becomes a finding on `path`.
  bool blaming(const std::string& path, std::optional<std::uint64_t> length,
               const std::function<void()>& check);

  const Storage& source_;
  const Storage& target_;
  const Placement& placement_;
  const LinkFence source_fence_;
  const LinkFence target_fence_;
  TransferResources& resources_;
  bool compare_bytes_;
  Findings& findings_;
  const OnIntact on_intact_;
  Checksums checksums_;
  std::optional<Checksums> of_source_;
  FileWork work_;

  std::mutex mutex_;  // Guards the rest.
  std::unordered_set<Hash128, Hash128::Hasher> seen_;
  std::unordered_map<Hash128, std::uint64_t, Hash128::Hasher> spellings_;
  std::uint64_t files_ = 0;
};

}  // namespace serac
