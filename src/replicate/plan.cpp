#include "replicate/plan.h"

#include <algorithm>
#include <unordered_set>

#include "base/bytes.h"
#include "base/error.h"
#include "storage/local/link_fence.h"

namespace serac {
namespace {

constexpr std::size_t kMaxProblemsShown = 10;

// Gathers what is wrong with a table, so that one run names it all. Thread-safe.
class Problems {
 public:
  template <typename Step>
  void attempt(const Step& step) {
    try {
      step();
    } catch (const Error& error) {
      const Fault fault = error.fault();
      if (!is_loss(fault) && fault != Fault::kRefused) throw;
      const std::scoped_lock lock(mutex_);
      // A missing file may be the source's expiry at work, which the caller must get to know.
      if (kind_.fault() != Fault::kNotFound) kind_ = error.kind();
      if (seen_.insert(hash128(error.what())).second && shown_.size() < kMaxProblemsShown) {
        shown_.emplace_back(error.what());
      }
    }
  }

  void throw_if_any() {
    if (shown_.empty()) return;
    std::ranges::sort(shown_);
    if (seen_.size() > shown_.size()) shown_.push_back(format("and {} more", seen_.size() - shown_.size()));
    throw Error(kind_, join(shown_, "\n"));
  }

 private:
  std::mutex mutex_;
  ErrorKind kind_;
  std::unordered_set<Hash128, Hash128::Hasher> seen_;
  Strings shown_;
};

class Planner {
 public:
  explicit Planner(const PlanInputs& inputs)
      : in_(inputs),
        paths_(inputs.inventory.placement().paths),
        source_fence_(paths_.source_roots()),
        target_fence_(paths_.roots()) {}

  Plan run() {
    if (in_.survey != nullptr) {
      plan_.snapshots = in_.survey->find_new_snapshots(in_.wanted);
    } else {
      for (const Snapshot& snapshot : in_.wanted.snapshots) plan_.snapshots.push_back(&snapshot);
    }
    in_.pool.for_each(
        plan_.snapshots.size(),
        [&](std::size_t index) { problems_.attempt([&] { read_list(*plan_.snapshots[index]); }); },
        plan_.snapshots.size());
    if (in_.survey != nullptr) {
      in_.survey->read_replaced_manifests(
          [&](const Hash128& key) { return uses_[key] >= plan_.snapshots.size(); });
    }

    std::ranges::sort(new_manifests_, {}, [](const ManifestFile& manifest) {
      return std::pair(manifest.sequence_number, std::string_view(manifest.path));
    });
    plan_.manifests.resize(new_manifests_.size());
    in_.pool.for_each(
        new_manifests_.size(),
        [&](std::size_t index) {
          problems_.attempt([&] { plan_.manifests[index] = read_manifest(new_manifests_[index]); });
        },
        manifests_at_once());
    for (const StatisticsFile& file : in_.wanted.statistics) {
      problems_.attempt([&] {
        if (in_.inventory.size_of_copy(file.path) == file.size || !count({file.path, file.size})) return;
        plan_.statistics.push_back(file);
        if (in_.inspect) in_.inspect({file.path, file.size});
      });
    }
    problems_.throw_if_any();
    if (wrong_lengths_ > 1) plan_.warnings.back() += format(" (and so for {} more)", wrong_lengths_ - 1);
    return std::move(plan_);
  }

 private:
  std::size_t manifests_at_once() const {
    constexpr std::uint64_t kMaxBytes = 96 * kMiB;
    std::uint64_t longest = 1;
    for (const ManifestFile& manifest : new_manifests_)
      longest = std::max(longest, manifest.length.value_or(8 * kMiB));
    return kMaxBytes / longest;
  }

  void check_path(const std::string& path) const {
    source_fence_.check(paths_.readable(path));
    target_fence_.check(paths_.target_of(path));
  }

  void read_list(const Snapshot& snapshot) {
    if (!snapshot.manifest_list.empty()) check_path(snapshot.manifest_list);
    std::vector<ManifestFile> manifests = in_.source.manifests_of(snapshot);
    // Some writers' summaries count too many files, which is no reason to refuse a copy.
    if (manifests.empty()) check_list_is_whole(snapshot, {});
    const std::scoped_lock lock(mutex_);
    for (ManifestFile& manifest : manifests) {
      const Hash128 key = in_.inventory.key_of_translation(manifest.path);
      if (uses_[key]++ == 0 && in_.inventory.translation_of(manifest.path) == nullptr) {
        new_manifests_.push_back(std::move(manifest));
      }
    }
  }

  PlannedManifest read_manifest(const ManifestFile& manifest) {
    check_path(manifest.path);
    const auto bytes = in_.source.read(manifest.path);
    const std::string name = paths_.readable(manifest.path);
    std::vector<MissingFile> to_inspect;
    const std::int64_t entries = while_reading(name, [&] {
      return for_each_entry(*bytes, [&](const ManifestEntry& entry) {
        problems_.attempt([&] {
          std::optional<MissingFile> file = MissingFile::of(entry, in_.inventory);
          if (file && count(*file) && in_.inspect) to_inspect.push_back(std::move(*file));
        });
      });
    });
    check_length(manifest, name, bytes->size(), entries);
    in_.pool.for_each(to_inspect.size(),
                      [&](std::size_t index) { problems_.attempt([&] { in_.inspect(to_inspect[index]); }); });
    return {manifest.path, static_cast<std::uint64_t>(entries)};
  }

  void check_length(const ManifestFile& manifest, const std::string& name, std::uint64_t length,
                    std::int64_t entries) {
    if (!manifest.length || manifest.length == length) return;
    const std::string mismatch =
        format("{} is {} bytes long, but its list records {}", name, length, *manifest.length);
    if (manifest.entry_count != entries) {
      fail(Fault::kDamaged, "{}, and the list does not confirm its {} entries: it may be cut short", mismatch,
           entries);
    }
    const std::scoped_lock lock(mutex_);
    if (wrong_lengths_++ == 0) {
      plan_.warnings.push_back(mismatch +
                               "; the entry counts agree, so the replica records the true manifest_length");
    }
  }

  // False if the file was counted before.
  bool count(const MissingFile& file) {
    check_path(file.path);
    const Hash128 key = file.key(paths_);
    const std::scoped_lock lock(mutex_);
    if (!counted_.insert(key).second) return false;
    ++plan_.files;
    plan_.bytes += file.size;
    return true;
  }

  const PlanInputs& in_;
  const PathMap& paths_;
  const LinkFence source_fence_;
  const LinkFence target_fence_;
  Problems problems_;

  std::mutex mutex_;  // Guards the rest.
  Plan plan_;
  std::unordered_map<Hash128, std::size_t, Hash128::Hasher> uses_;  // By how many new snapshots.
  std::vector<ManifestFile> new_manifests_;
  std::unordered_set<Hash128, Hash128::Hasher> counted_;
  std::size_t wrong_lengths_ = 0;
};

}  // namespace

std::optional<MissingFile> MissingFile::of(const ManifestEntry& entry, const Inventory& inventory) {
  if (inventory.placement().shares_data) return std::nullopt;
  // A path that is added again may have other content now.
  const bool present =
      entry.holds_paths()
          ? inventory.translation_of(entry.path) != nullptr
          : inventory.size_of_copy(entry.path, entry.status == EntryStatus::kAdded) == entry.size;
  if (present || !entry.is_live()) return std::nullopt;
  return MissingFile{std::string(entry.path), entry.size,
                     entry.holds_paths() ? std::optional(entry.format()) : std::nullopt};
}

Hash128 MissingFile::key(const PathMap& paths) const {
  const std::string target = paths.target_of(path);
  return hash128(delete_format ? plain_name(target) : target);
}

Plan make_plan(const PlanInputs& inputs) { return Planner(inputs).run(); }

}  // namespace serac
