#include "replicate/renames.h"

#include "base/error.h"
#include "iceberg/metadata.h"
#include "replicate/displace.h"
#include "table/claim.h"
#include "table/namespaces.h"

namespace serac {
namespace {

// The replicas whose tables no longer go by that name in the source, by UUID.
std::map<std::string, TableId> find_orphans(const Route& route, const Selection& selection,
                                            const std::set<TableId>& settled) {
  std::vector<Selected> candidates = selection.neighbours(route.target);
  std::erase_if(candidates, [&](const Selected& table) {
    return table.kind == ObjectKind::kOther || settled.contains(table.id);
  });
  std::mutex mutex;
  std::map<std::string, TableId> orphans;
  route.resources.pool().for_each(candidates.size(), [&](std::size_t index) {
    const TableId& id = candidates[index].id;
    // A table that cannot be read is left alone: at worst its new name gets a copy of its own.
    failure_of([&] {
      const std::optional<CatalogEntry> replica = route.target.load(id);
      if (!replica) return;
      const auto record = ReplicaRecord::read(replica->metadata);
      if (!record || record->source_catalog != catalog_fingerprint(route.source)) return;
      // One that was copied to another name on purpose is not the job's to rename.
      const std::string uuid = uuid_of(replica->metadata);
      const std::optional<CatalogEntry> original = route.source.load(TableId::parse(record->source_table));
      if (original && uuid_of(original->metadata) == uuid) return;
      if (!is_untouched_replica(*replica, route.source)) return;
      const std::scoped_lock lock(mutex);
      orphans.emplace(uuid, id);
    });
  });
  return orphans;
}

// False if the name belongs to a table that is not serac's to move.
bool vacate(const Route& route, const TableId& id, std::map<std::string, TableId>& orphans) {
  const std::optional<CatalogEntry> occupant = route.target.load(id);
  if (!occupant) return true;
  if (!is_untouched_replica(*occupant, route.source)) return false;
  const TableId dated = free_displaced_name(route.target, id, *occupant);
  route.target.rename(id, dated);
  if (const auto orphan = orphans.find(uuid_of(occupant->metadata)); orphan != orphans.end())
    orphan->second = dated;
  return true;
}

// False if it cannot be moved, and the new name must get a copy of its own.
bool move_replica(const Route& route, const TableId& from, const TableId& to,
                  std::map<std::string, TableId>& orphans) {
  const Claim old_name = wait_for_claim(owner_fingerprint(route.target, from));
  const Claim new_name = wait_for_claim(owner_fingerprint(route.target, to));
  try {
    if (!vacate(route, to, orphans)) return false;
    create_missing_namespaces(route.source, route.target, to.space);
    route.target.rename(from, to);
    return true;
  } catch (const Error& error) {
    if (error.fault() != Fault::kRefused) throw;
    return false;
  }
}

}  // namespace

void Renames::mention_in(TableReport& report, const TableId& id) const {
  const auto old_name = old_names.find(id);
  if (old_name == old_names.end()) return;
  report.type = OperationType::kRename;
  report.warnings.push_back(cat("it was {} until the source renamed it", old_name->second.to_string()));
}

Renames follow_renames(const Route& route, const Selection& selection, const std::vector<Newcomer>& newcomers,
                       const std::set<TableId>& settled, bool dry_run) {
  Renames renames;
  if (newcomers.empty()) return renames;
  const std::map<std::string, TableId> found = find_orphans(route, selection, settled);
  std::map<std::string, TableId> orphans = found;
  for (const Newcomer& newcomer : newcomers) {
    const auto orphan = orphans.find(newcomer.uuid);
    if (orphan == orphans.end() || orphan->second == newcomer.id) continue;
    const auto failure = failure_of([&] {
      if (!dry_run) {
        if (!move_replica(route, orphan->second, newcomer.id, orphans)) return;
      }
      renames.old_names[newcomer.id] = found.at(newcomer.uuid);
    });
    if (failure)
      renames.failures[newcomer.id] = cat("cannot rename {}: {}", orphan->second.to_string(), *failure);
    orphans.erase(orphan);
  }
  return renames;
}

}  // namespace serac
