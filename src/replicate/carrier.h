#pragma once

#include <map>
#include <mutex>

#include "replicate/plan.h"
#include "table/operation_options.h"
#include "transfer/copier.h"

namespace serac {

// Carries out a plan from the leaves up: files, then manifests, then lists. It adds each to the
// inventory, and commits nothing.
class Carrier {
 public:
  // Only with `damage` does it replace anything. It counts what it copies in `report`.
  Carrier(const Route& route, SourceFiles& source, Storage& target, Inventory& inventory,
          const Damage* damage, TableReport& report);

  // On return, all that the plan names is durable.
  void carry(const Plan& plan);

 private:
  void carry_manifests(std::span<const PlannedManifest> manifests);
  void carry_files(const std::vector<MissingFile>& files);
  CopyTask task_for(const MissingFile& file) const;
  void copy(const MissingFile& file);
  void copy_with_spark(const std::vector<MissingFile>& files);
  void translate_deletes(const MissingFile& file, FileFormat format);
  void translate(const std::string& path, std::string (*translator)(std::string_view, const Inventory&));
  // Returns whether it wrote anything.
  bool publish(const std::string& source_path, std::string_view bytes, DeleteFileFacts facts = {});
  WriteOutcome write(const std::string& path, std::string_view bytes);
  void count_copied(const FileTransfer& transfer);

  const Route& route_;
  SourceFiles& source_;
  Storage& target_;
  Inventory& inventory_;
  const PathMap& paths_;
  const Damage* damage_;
  std::mutex counting_;
  TableReport& report_;
  Copier copier_;
};

}  // namespace serac
