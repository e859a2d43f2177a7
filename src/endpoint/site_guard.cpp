#include "endpoint/site_guard.h"

#include <algorithm>

#include "iceberg/manifest.h"
#include "iceberg/position_deletes.h"
#include "storage/path.h"

namespace serac {
namespace {

// The length of the longest root that holds the path; 0 if none does.
std::size_t closeness(const Strings& roots, std::string_view path) {
  const std::string place = canonical_path(path);
  std::size_t longest = 0;
  for (const std::string& root : roots) {
    if (path_below(root, place)) longest = std::max(longest, root.size());
  }
  return longest;
}

Strings own_roots(const FailoverGroup& group, const Roles& roles) {
  Strings roots = roles.primary.roots();
  if (group.data == DataChoice::kShared) roots.append_range(roles.secondary.roots());
  return roots;
}

}  // namespace

SiteGuard::SiteGuard(const FailoverGroup& group, const Roles& roles)
    : primary_(roles.primary.name()),
      secondary_(roles.secondary.name()),
      own_(own_roots(group, roles)),
      others_(group.data == DataChoice::kShared ? Strings{} : roles.secondary.roots()),
      fence_(own_) {}

bool SiteGuard::is_at_secondary(std::string_view path) const {
  return closeness(others_, path) > closeness(own_, path);
}

bool SiteGuard::is_own(std::string_view path) const {
  return closeness(own_, path) > 0 && !is_at_secondary(path) && !has_parent_segment(path) &&
         !fence_.leads_out(path);
}

void SiteGuard::refuse_if_at_secondary(std::string_view path) const {
  if (!is_at_secondary(path)) return;
  fail(Fault::kUsage,
       "{} lies at {}, and the primary is now {}. Nothing was committed: load the table again, and write the "
       "files anew",
       path, secondary_, primary_);
}

void SiteGuard::require_own(std::string_view path) const {
  refuse_if_at_secondary(path);
  if (!is_own(path))
    fail(Fault::kUsage, "no mapping covers {}, and it lies outside the warehouse of {}", path, primary_);
}

void SiteGuard::inspect_deletes(const ManifestEntry& entry, const Storage& storage) const {
  if (const auto data_file = entry.file.optional_bytes(field::kReferencedDataFile))
    return refuse_if_at_secondary(*data_file);
  const auto lower = entry.path_bound(field::kLowerBounds);
  if (lower && lower == entry.path_bound(field::kUpperBounds) && is_own(*lower)) return;
  if (entry.status != EntryStatus::kAdded || !is_own(entry.path) || entry.format() == FileFormat::kPuffin)
    return;
  const std::string path(entry.path);
  // Replication reports a file that is missing.
  if (!storage.stat(path)) return;
  for (const PathRun& run : read_position_deletes(storage.read(path), entry.format()).runs)
    refuse_if_at_secondary(run.path);
}

void SiteGuard::inspect_manifest(const std::string& path, const Storage& storage) const {
  require_own(path);
  for_each_entry(storage.read(path), [&](const ManifestEntry& entry) {
    if (!entry.is_live()) return;
    refuse_if_at_secondary(entry.path);
    if (entry.holds_paths()) inspect_deletes(entry, storage);
    // Where both sites spell their paths alike, only the store can tell.
    const bool is_ambiguous =
        closeness(others_, entry.path) == closeness(own_, entry.path) && is_own(entry.path);
    if (is_ambiguous && entry.status == EntryStatus::kAdded)
      storage.at(std::string(entry.path)).read(std::string(entry.path), ByteRange{0, 1});
  });
}

void SiteGuard::inspect(const Json& before, const Json& after, const Storage& storage) const {
  if (after["location"] != before["location"]) require_own(after.string("location"));
  if (const std::string folder = join_path(after.string("location"), "metadata"); fence_.leads_out(folder))
    fail(Fault::kUsage, "a symbolic link leads {} out of the warehouse of {}", folder, primary_);
  for (const std::string_view key : kPathProperties) {
    if (const Json& path = after["properties"][key]; path != before["properties"][key] && path.is_string())
      require_own(path.string());
  }
  if (after.has("view-uuid")) return;
  for (const std::string_view list : kStatisticsLists) {
    for (const Json& file : after[list].items()) {
      if (!std::ranges::contains(before[list].items(), file))
        refuse_if_at_secondary(file.string("statistics-path"));
    }
  }
  const std::set<std::int64_t> known = snapshot_ids(before);
  const TableMetadata table(after);
  std::set<std::string> seen;
  try {
    for (const Snapshot& snapshot : table.snapshots) {
      if (known.contains(snapshot.id)) continue;
      if (!snapshot.manifest_list.empty()) require_own(snapshot.manifest_list);
      if (const Snapshot* parent = table.find_snapshot(snapshot.parent_id.value_or(-1));
          parent != nullptr && known.contains(parent->id)) {
        for (ManifestFile& manifest : read_manifests_of(*parent, storage))
          seen.insert(std::move(manifest.path));
      }
      for (const ManifestFile& manifest : read_manifests_of(snapshot, storage)) {
        if (seen.insert(manifest.path).second) inspect_manifest(manifest.path, storage);
      }
    }
  } catch (const Error& error) {
    if (error.fault() != Fault::kNotFound) throw;
    fail(Fault::kUsage, "the commit names a file that {} does not have, as if written before a switch: {}",
         primary_, error.what());
  }
}

}  // namespace serac
