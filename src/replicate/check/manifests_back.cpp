#include "replicate/check/manifests_back.h"

#include <algorithm>
#include <unordered_set>

#include "avro/container.h"
#include "replicate/translate.h"
#include "storage/local/link_fence.h"
#include "table/checksums.h"

namespace serac {
namespace {

class ManifestsBack {
 public:
  ManifestsBack(const Route& back, const TablePair& pair, const CatalogEntry& table, bool dry_run)
      : replica_(pair.source.metadata),
        table_(table.metadata),
        from_(back.source.storage().with(pair.source.vended)),
        to_(back.target.storage().with(table.vended)),
        placement_(place_replica(back, pair, ReplicaState(back, pair))),
        inventory_(placement_),
        checksums_(from_, replica_.location, back.resources.pool()),
        learned_(from_, replica_.location),
        dry_run_(dry_run) {}

  std::set<std::string> run(const std::vector<BadFile>& files) {
    learn_spellings();
    for (const Snapshot& snapshot : replica_.snapshots) {
      loss_of([&] {
        for (const ManifestFile& manifest : read_manifests_of(snapshot, from_))
          copies_.emplace(inventory_.key_of_translation(manifest.path), manifest.path);
      });
    }
    for (const BadFile& file : files) {
      const auto copy = copies_.find(translation_key(file.path));
      if (copy != copies_.end()) loss_of([&] { put_manifest(copy->second, file.path, file.size); });
    }
    for (const Snapshot& snapshot : table_.snapshots) {
      const Snapshot* copy = replica_.find_snapshot(snapshot.id);
      if (copy != nullptr && std::ranges::contains(files, snapshot.manifest_list, &BadFile::path))
        loss_of([&] { put_list(copy->manifest_list, snapshot.manifest_list); });
    }
    return std::move(written_);
  }

 private:
  // Position deletes match a data file by its spelling, so that must be the one which the source still has.
  void learn_spellings() {
    std::set<std::string> seen;
    const auto note = [&](std::string_view path) {
      inventory_.add_spelling(path);
      return std::string(path);
    };
    const auto read_entry = [&](const ManifestEntry& entry) {
      const std::string path = note(entry.path);
      if (entry.is_live() && entry.holds_paths() && seen.insert(path).second)
        loss_of([&] { map_position_deletes(Spool::of_file(to_, path, entry.size), entry.format(), note); });
    };
    for (const Snapshot& snapshot : table_.snapshots) {
      loss_of([&] {
        for (const ManifestFile& manifest : read_manifests_of(snapshot, to_)) {
          if (!seen.insert(manifest.path).second) continue;
          if (!loss_of([&] { for_each_entry(to_.read(manifest.path), read_entry); })) continue;
          damaged_.insert(translation_key(manifest.path));
        }
      });
    }
  }

  std::string read_copy(const std::string& path) {
    std::string bytes = from_.read(path);
    const std::string recorded = checksums_.of(path).own;
    if (is_crc32(recorded) && recorded != checksum_of(bytes)) fail(Fault::kDamaged, "{} has changed", path);
    return bytes;
  }

  void put_manifest(const std::string& copy, const std::string& path, std::optional<std::uint64_t> length) {
    const std::string bytes = read_copy(copy);
    for_each_entry(bytes, [&](const ManifestEntry& entry) {
      if (placement_.shares_data) return;
      if (!entry.holds_paths())
        return inventory_.add_copy(placement_.paths.target_of(entry.path), entry.size);
      const std::string original = plain_name(placement_.paths.target_of(entry.path));
      if (entry.is_live()) inventory_.add_translation({original, to_.read(original).size()});
    });
    std::optional<std::string> original = translate_manifest(bytes, inventory_);
    if (length) original = avro::with_length(*original, *length);
    if (!original) fail(Fault::kDamaged, "{} would not have its recorded length", path);
    write(path, *original, copy);
    inventory_.add_translation({path, original->size()});
  }

  void put_list(const std::string& copy, const std::string& path) {
    const std::string bytes = read_copy(copy);
    for (const ManifestFile& manifest : parse_manifest_list(bytes)) {
      if (inventory_.translation_of(manifest.path) != nullptr) continue;
      const std::string original = plain_name(placement_.paths.target_of(manifest.path));
      // Other lists record its length.
      if (damaged_.contains(translation_key(original)))
        fail(Fault::kDamaged, "{} is still damaged", original);
      std::string present;
      const auto read = [&] { for_each_entry(present = to_.read(original), [](const ManifestEntry&) {}); };
      !loss_of(read) ? inventory_.add_translation({original, present.size()})
                     : put_manifest(manifest.path, original, std::nullopt);
    }
    write(path, translate_manifest_list(bytes, inventory_), copy);
  }

  void write(const std::string& path, const std::string& bytes, const std::string& copy) {
    LinkFence(placement_.paths.roots()).check(path);
    if (!dry_run_) {
      if (to_.stat(path)) to_.create(format("{}.serac-replaced-{}", path, now_ms()), to_.read(path));
      to_.replace(path, bytes);
      // Or the new bytes would pass for damage.
      best_effort("keep a checksum",
                  [&] { learned_.add(copy, {checksum_of(from_.read(copy)), checksum_of(bytes)}); });
    }
    written_.insert(path);
  }

  const TableMetadata replica_;
  const TableMetadata table_;
  Storage from_;
  Storage to_;
  const Placement placement_;
  Inventory inventory_;
  Checksums checksums_;
  ChecksumWriter learned_;
  const bool dry_run_;

  std::unordered_map<Hash128, std::string, Hash128::Hasher> copies_;  // The replica's manifests.
  std::unordered_set<Hash128, Hash128::Hasher> damaged_;
  std::set<std::string> written_;
};

}  // namespace

std::set<std::string> put_manifests_back(const Route& back, const TablePair& pair,
                                         const std::vector<BadFile>& files, bool dry_run) {
  const auto is_one = [](const BadFile& file) {
    return file.kind > FileKind::kMetadata && file.kind < FileKind::kData;
  };
  if (!pair.target || std::ranges::none_of(files, is_one)) return {};
  return ManifestsBack(back, pair, *pair.target, dry_run).run(files);
}

}  // namespace serac
