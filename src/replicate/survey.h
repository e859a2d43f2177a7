#pragma once

#include <functional>
#include <set>

#include "base/thread_pool.h"
#include "replicate/inventory.h"

namespace serac {

// How much of the target's table the next state can build on.
enum class Reuse : std::uint8_t {
  kAll,        // serac wrote it with these settings, so only what the source has replaced is read.
  kAfterScan,  // Others wrote to it and may spell paths their own way, so every manifest is read.
  kCopies,     // Its translations follow other settings.
};

// Fills an inventory from the target's manifests, reading no more of them than the change needs.
class Survey {
 public:
  Survey(const TableMetadata& target, const Storage& storage, Reuse reuse, Inventory& inventory,
         ThreadPool& pool)
      : target_(target), storage_(storage), reuse_(reuse), inventory_(inventory), pool_(pool) {}

  // Returns those of `wanted` that the target lacks, having noted the manifests that they may share.
  std::vector<const Snapshot*> find_new_snapshots(const TableMetadata& wanted);
  // Notes the files of each such manifest that is not `kept` by every new snapshot.
  void read_replaced_manifests(const std::function<bool(const Hash128&)>& kept);

 private:
  bool has(const Snapshot& wanted);
  std::set<const Snapshot*> snapshots_to_read(const std::vector<const Snapshot*>& added) const;
  void note_entry(const ManifestEntry& entry);
  void reading(const std::string& path, const std::function<void()>& read) const;

  const TableMetadata& target_;
  const Storage& storage_;
  Reuse reuse_;
  Inventory& inventory_;
  ThreadPool& pool_;
  std::set<std::string> manifests_;
};

}  // namespace serac
