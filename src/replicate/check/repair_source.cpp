#include "replicate/check/repair_source.h"

#include "replicate/check/manifests_back.h"
#include "replicate/operation.h"
#include "storage/local/link_fence.h"
#include "storage/path.h"
#include "table/presence.h"
#include "transfer/compare.h"

namespace serac {
namespace {

bool is_copied_as_it_is(const BadFile& file) {
  return file.kind == FileKind::kData || file.kind == FileKind::kEqualityDeletes ||
         file.kind == FileKind::kStatistics;
}

std::set<std::string> copy_back(const Route& route, const TablePair& pair, const CatalogEntry& replica,
                                const Placement& placement, const std::vector<BadFile>& files, bool dry_run) {
  const Storage from = route.target.storage().with(replica.vended);
  Storage to = route.source.storage().with(pair.source.vended);
  Checksums checksums(from, placement.location, route.resources.pool());
  Checksums of_source(to, pair.source.metadata.string("location"), route.resources.pool());
  const LinkFence fence(placement.paths.source_roots());
  Copier copier(from, to, placement.paths.source_roots(), route.resources, [](std::uint64_t) {});
  std::mutex mutex;
  std::set<std::string> repaired;
  route.resources.pool().for_each(files.size(), [&](std::size_t index) {
    const BadFile& file = files[index];
    if (!is_copied_as_it_is(file) || !placement.paths.covers(file.path)) return;
    const CopyTask task{placement.paths.target_of(file.path), placement.paths.readable(file.path),
                        file.size.value_or(0)};
    const auto has_size = [&](const std::optional<FileInfo>& found) {
      return found && found->size == task.size;
    };
    if (!has_size(from.stat(task.from))) return;
    std::string recorded = checksums.of(task.from).own;
    if (recorded.empty()) recorded = of_source.of(task.to).own;
    if (!recorded.empty() && read_checksum(from, task.from, task.size, route.resources, recorded) != recorded)
      return;
    // The damage may be older than the copy.
    if (has_size(to.stat(task.to)) &&
        checksum_if_same(from, task.from, to, task.to, task.size, route.resources))
      return;
    fence.check(task.to);
    if (!dry_run) copier.repair(task, true);
    const std::scoped_lock lock(mutex);
    repaired.insert(file.path);
  });
  copier.flush();
  return repaired;
}

std::set<std::string> translate_back(const Route& route, const TablePair& pair, const CatalogEntry& replica,
                                     const std::vector<BadFile>& files, bool dry_run) {
  Observer silent;
  const Route back{route.target, *route.writable_source, route.settings.reversed(), route.resources, silent};
  const TableNames names{pair.names.target, pair.names.source};
  const TablePair reversed{names, replica, pair.source};
  std::set<std::string> paths = put_manifests_back(back, reversed, files, dry_run);
  Damage damage;
  for (const BadFile& file : files) {
    if (!is_copied_as_it_is(file) && file.kind != FileKind::kMetadata && !paths.contains(file.path))
      damage.emplace(canonical_path(file.path), file.size);
  }
  if (damage.empty() || ReplicaState(back, reversed).kind != ReplicaState::Kind::kOriginal) return paths;
  const Restoration restoration{replica, Restoration::Way::kRepair};
  const std::optional<Error> failure =
      replicate_table(back, names, {.dry_run = dry_run, .repair = &damage, .restore = &restoration})
          .failure();
  if (!failure) {
    for (const BadFile& file : files) {
      if (damage.contains(canonical_path(file.path))) paths.insert(file.path);
    }
    return paths;
  }
  const Fault fault = failure->fault();
  if (!is_loss(fault) && !failure->kind().is(Cause::kSourceDamaged)) throw Error(*failure);
  route.observer.warned(failure->within("the replica is damaged too").what());
  return paths;
}

}  // namespace

std::set<std::string> repair_from_replica(const Route& route, const TableNames& names,
                                          const CatalogEntry& table, const std::vector<BadFile>& files,
                                          bool dry_run) {
  if (files.empty()) return {};
  if (route.writable_source == nullptr) fail(Fault::kUsage, "this job cannot repair its source");
  const TablePair pair{names, table, load_even_if_lost(route.target, names.target)};
  const ReplicaState state(route, pair);
  if (!pair.target || !state.same_table) return {};
  std::set<std::string> repaired;
  if (route.settings.data == DataChoice::kCopy)
    repaired = copy_back(route, pair, *pair.target, place_replica(route, pair, state), files, dry_run);
  repaired.merge(translate_back(route, pair, *pair.target, files, dry_run));
  return repaired;
}

}  // namespace serac
