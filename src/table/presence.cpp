#include "table/presence.h"

#include <algorithm>

#include "base/bytes.h"
#include "base/error.h"
#include "iceberg/manifest.h"
#include "iceberg/metadata.h"
#include "storage/path.h"
#include "table/clean_up.h"

namespace serac {
namespace {

constexpr std::uint64_t kLargestManifestRead = 256 * kKiB;

void follow_to_a_file(const CatalogEntry& entry, const Storage& storage) {
  const TableMetadata table(entry.metadata);
  const Snapshot* snapshot = table.current_snapshot();
  if (snapshot == nullptr) return;
  const std::vector<ManifestFile> manifests = read_manifests_of(*snapshot, storage);
  if (manifests.empty()) return;
  const ManifestFile& oldest = *std::ranges::min_element(manifests, {}, &ManifestFile::sequence_number);
  std::string file = oldest.path;
  // Shared files are the source's to delete.
  if (oldest.length.value_or(0) <= kLargestManifestRead && owns_its_files(entry.metadata)) {
    for_each_entry(storage.read(oldest.path), [&](const ManifestEntry& listed) {
      if (listed.is_live()) file = listed.path;
    });
  }
  if (!storage.stat(file)) fail(Fault::kNotFound, "{} does not exist", file);
}

}  // namespace

std::optional<CatalogEntry> load_even_if_lost(const Catalog& catalog, const TableId& id) {
  try {
    return catalog.load(id);
  } catch (const Error& error) {
    if (!is_loss(error.fault())) throw;
  }
  // A read that was cut short looks the same, and is no reason to replace the table.
  try {
    return catalog.load(id);
  } catch (const Error& error) {
    const std::optional<std::string> location =
        is_loss(error.fault()) ? catalog.metadata_location(id) : std::nullopt;
    if (!location) throw;
    return CatalogEntry{*location};
  }
}

void refuse_lost_table(const CatalogEntry& entry) {
  fail(Cause::kReplicaLost,
       "the target's metadata file {} is missing or damaged. If its storage is only away, bring it back; "
       "otherwise --overwrite makes the table anew",
       entry.metadata_location);
}

std::optional<std::string> find_loss(const Catalog& catalog, const TableId& id) {
  const std::optional<Error> failure = loss_of([&] {
    const std::optional<CatalogEntry> entry = catalog.load(id);
    if (!entry) fail(Fault::kNotFound, "it is not in the catalog");
    if (!entry->is_view()) follow_to_a_file(*entry, catalog.storage().with(entry->vended));
  });
  return failure.transform([](const Error& error) { return std::string(error.what()); });
}

bool is_surely_absent(const Catalog& catalog, const TableId& id) {
  const std::optional<std::string> folder = catalog.fixed_location(id);
  return folder ? !catalog.storage().list(std::string(parent_folder(*folder))).empty()
                : !catalog.may_hide(id);
}

}  // namespace serac
