#pragma once

#include <mutex>
#include <unordered_map>
#include <unordered_set>

#include "replicate/check/findings.h"
#include "storage/local/link_fence.h"

namespace serac {

// Follows a replica's metadata down to every file that it can reach, beside the source's where the
// source still has that snapshot. A fault of the source is thrown; one of the replica is a finding.
class FileCheck {
 public:
  FileCheck(const Storage& source, const Storage& target, const Placement& placement,
            TransferResources& resources, bool compare_bytes, Findings& findings);

  // Returns the number of data, delete and statistics files that it looked at.
  std::uint64_t run(const TableMetadata& source, const TableMetadata& replica);

 private:
  struct ManifestPair {
    ManifestFile replica;
    std::string source_path;  // Empty if the source no longer has it.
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
  void check_deletes(const FilePair& file, FileFormat format);
  void check_spelling(std::string_view data_file);
  std::string readable(const std::string& source_path) const;
  void check_inside(const std::string& path) const;
  std::string read_replica(const std::string& path) const;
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

  std::mutex mutex_;  // Guards the rest.
  std::unordered_set<Hash128, Hash128::Hasher> seen_;
  std::unordered_map<Hash128, std::uint64_t, Hash128::Hasher> spellings_;
  std::uint64_t files_ = 0;
};

}  // namespace serac
