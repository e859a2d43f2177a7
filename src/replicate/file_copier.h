#pragma once

#include <map>
#include <mutex>

#include "replicate/plan.h"
#include "table/checksums.h"
#include "table/clean_up_fence.h"
#include "table/operation_options.h"
#include "transfer/file_work.h"

namespace serac {

// Carries out a plan from the leaves up: files, then manifests, then lists. It adds each to the
// inventory, and commits nothing.
class FileCopier {
 public:
  // Only in a repair does it replace anything. It counts what it copies in `report`.
  FileCopier(const Route& route, SourceFiles& source, Storage& target, WriteMarker& marker,
             Inventory& inventory, const OperationOptions& options, const std::string& source_location,
             TableReport& report);

  // On return, all that the plan names is durable.
  void copy_all(const Plan& plan);

 private:
  void copy_manifests(std::span<const PlannedManifest> manifests);
  void copy_files(const std::vector<MissingFile>& files);
  CopyTask task_for(const MissingFile& file);
  std::string expected_checksum(const std::string& from, const std::string& to);
  void note_copy(const CopyTask& task, CopyResult result);
  void copy(const MissingFile& file, FileWork& work);
  void translate_deletes(const MissingFile& file, FileFormat file_format);
  void translate(const std::string& path, std::string (*translator)(std::string_view, const Inventory&));
  // Returns whether it wrote anything.
  bool publish(const std::string& source_path, const std::string& checksum_of_original, const Spool& bytes,
               DeleteFileFacts facts = {});
  WriteOutcome write(const std::string& path, const Spool& bytes);
  void keep_checksums(const std::function<void()>& keep);
  void count_copied(const FileTransfer& transfer);

  const Route& route_;
  SourceFiles& source_;
  Storage& target_;
  WriteMarker& marker_;
  Inventory& inventory_;
  const PathMap& paths_;
  const OperationOptions& options_;
  const Damage* damage_ = options_.repair;
  Checksums of_source_;
  Checksums of_target_;
  ChecksumWriter checksums_;
  std::mutex counting_;
  TableReport& report_;
  Copier copier_;
};

}  // namespace serac
