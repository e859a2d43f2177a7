#include "replicate/survey.h"

#include <algorithm>
#include <ranges>

#include "base/error.h"

namespace serac {
namespace {

DeleteFileFacts facts_in(const ManifestEntry& entry) {
  DeleteFileFacts facts{.lower_path = entry.path_bound(field::kLowerBounds),
                        .upper_path = entry.path_bound(field::kUpperBounds),
                        .split_offsets = entry.file.integers(field::kSplitOffsets)};
  for (const avro::Record& pair : entry.file.records(field::kColumnSizes)) {
    facts.column_sizes[pair.integer(field::kKey)] = pair.integer(field::kValue);
  }
  return facts;
}

}  // namespace

bool Survey::has(const Snapshot& wanted) {
  const Snapshot* present = target_.find_snapshot(wanted.id);
  if (reuse_ == Reuse::kCopies || present == nullptr || wanted.manifest_list.empty() ||
      present->sequence_number != wanted.sequence_number || present->timestamp_ms != wanted.timestamp_ms ||
      translation_key(present->manifest_list) !=
          translation_key(inventory_.placement().paths.target_of(wanted.manifest_list))) {
    return false;
  }
  inventory_.add_translation({.path = present->manifest_list});
  return true;
}

std::set<const Snapshot*> Survey::snapshots_to_read(const std::vector<const Snapshot*>& added) const {
  std::set<const Snapshot*> chosen;
  if (reuse_ == Reuse::kAfterScan) {
    for (const Snapshot& snapshot : target_.snapshots) chosen.insert(&snapshot);
    return chosen;
  }
  std::set<std::int64_t> added_ids;
  for (const Snapshot* snapshot : added) added_ids.insert(snapshot->id);
  for (const Snapshot* snapshot : added) {
    const std::int64_t parent = snapshot->parent_id.value_or(-1);
    if (added_ids.contains(parent)) continue;
    if (const Snapshot* present = target_.find_snapshot(parent)) {
      chosen.insert(present);
    } else {
      for (const std::int64_t head : target_.refs | std::views::values)
        chosen.insert(target_.find_snapshot(head));
    }
  }
  return chosen;
}

std::vector<const Snapshot*> Survey::find_new_snapshots(const TableMetadata& wanted) {
  std::vector<const Snapshot*> added;
  for (const Snapshot& snapshot : wanted.snapshots) {
    if (!has(snapshot)) added.push_back(&snapshot);
  }
  for (const StatisticsFile& file : target_.statistics) inventory_.add_copy(file.path, file.size);

  const auto chosen = snapshots_to_read(added) | std::ranges::to<std::vector>();
  std::mutex mutex;
  pool_.for_each(chosen.size(), [&](std::size_t index) {
    const Snapshot& snapshot = *chosen[index];
    reading(snapshot.manifest_list, [&] {
      for (const ManifestFile& manifest : read_manifests_of(snapshot, storage_)) {
        if (!inventory_.placement().paths.spelling_of(manifest.path)) continue;
        if (const std::scoped_lock lock(mutex); !manifests_.insert(manifest.path).second) continue;
        if (reuse_ == Reuse::kCopies) continue;
        const std::uint64_t length = manifest.length ? *manifest.length : storage_.read(manifest.path).size();
        inventory_.add_translation({manifest.path, length});
      }
    });
  });
  return added;
}

void Survey::read_replaced_manifests(const std::function<bool(const Hash128&)>& kept) {
  Strings replaced;
  for (const std::string& path : manifests_) {
    if (reuse_ != Reuse::kAll || !kept(translation_key(path))) replaced.push_back(path);
  }
  pool_.for_each(replaced.size(), [&](std::size_t index) {
    const std::string& path = replaced[index];
    reading(path, [&] {
      const std::string bytes = storage_.read(path);
      while_reading(path, [&] {
        return for_each_entry(bytes, [&](const ManifestEntry& entry) { note_entry(entry); });
      });
    });
  });
}

void Survey::note_entry(const ManifestEntry& entry) {
  if (reuse_ == Reuse::kAfterScan && entry.content == FileContent::kData) inventory_.add_spelling(entry.path);
  if (!entry.is_live()) return;
  if (!entry.holds_paths()) {
    inventory_.add_copy(entry.path, entry.size);
  } else if (reuse_ != Reuse::kCopies) {
    inventory_.add_translation({std::string(entry.path), entry.size, facts_in(entry)});
  }
}

void Survey::reading(const std::string& path, const std::function<void()>& read) const {
  // A table that was moved here still names its old place, which is none of this replica's.
  if (!path.empty() && !inventory_.placement().paths.spelling_of(path)) return;
  try {
    read();
  } catch (const Error& error) {
    if (!is_loss(error.fault())) throw;
    if (reuse_ == Reuse::kCopies) return;
    fail(Cause::kReplicaDamaged, "the replica is damaged, and verify --repair can repair it: {}",
         error.what());
  }
}

}  // namespace serac
