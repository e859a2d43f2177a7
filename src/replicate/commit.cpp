#include "replicate/commit.h"

#include "base/error.h"
#include "replicate/check/compare_metadata.h"
#include "replicate/record.h"

namespace serac {
namespace {

CatalogEntry commit_and_compare(Catalog& target, const TableId& id, const CatalogEntry* base,
                                const Json& metadata) {
  const std::string location = target.commit(id, base, metadata);
  std::optional<CatalogEntry> result = target.load(id);
  if (!result || (!location.empty() && result->metadata_location != location)) {
    fail(Fault::kConflict, "someone else has just committed to {}", id.to_string());
  }
  MetadataDifferences differences = compare_metadata(metadata, result->metadata, true);
  differences.contradictions.append_range(differences.changes);
  if (!differences.contradictions.empty()) {
    fail(Fault::kFailed, "the catalog has changed what it was sent, so the replica is not exact: {}",
         join(differences.contradictions, "; "));
  }
  return std::move(*result);
}

}  // namespace

std::string commit_replica(Catalog& target, const TableId& id, const CatalogEntry* base, Json metadata) {
  if (!target.abilities().builds_metadata) return target.commit(id, base, std::move(metadata));

  // A step claims no state of the source, so nothing takes it for up to date. Nor does it claim the
  // new settings before its older snapshots follow them.
  ReplicaRecord partial = ReplicaRecord::read(metadata).value_or(ReplicaRecord{});
  partial.source_digest.clear();
  if (base != nullptr)
    partial.settings = ReplicaRecord::read(base->metadata).value_or(ReplicaRecord{}).settings;
  CatalogEntry reached;
  while (std::optional<Json> step = target.next_step(base, metadata)) {
    partial.write(*step);
    reached = commit_and_compare(target, id, base, *step);
    base = &reached;
  }
  return commit_and_compare(target, id, base, metadata).metadata_location;
}

}  // namespace serac
