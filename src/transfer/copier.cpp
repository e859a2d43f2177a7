#include "transfer/copier.h"

#include <algorithm>
#include <ranges>

#include "base/bytes.h"
#include "base/clock.h"
#include "base/error.h"
#include "base/hash.h"
#include "base/stop.h"
#include "storage/local/local_store.h"
#include "storage/path.h"
#include "storage/remote_store.h"
#include "transfer/compare.h"

namespace serac {
namespace {

// With one waiter for each table, tables share the bandwidth equally, however many threads they have.
void throttle_in_turn(TransferResources& resources, Semaphore& turn, std::uint64_t bytes) {
  if (resources.bytes_per_second() == 0) return;
  const Semaphore::Permit permit = turn.acquire();
  resources.throttle(bytes);
}

class PacedSource : public CopySource {
 public:
  PacedSource(const Store& holder, std::string file, FileInfo facts, TransferResources& resources,
              Semaphore& turn, const std::function<void(std::uint64_t)>& on_bytes)
      : CopySource(holder, std::move(file), std::move(facts)),
        resources_(resources),
        turn_(turn),
        on_bytes_(on_bytes) {}

  void for_each_part(Parts parts, const std::function<void(std::size_t, ByteRange)>& move) const override {
    const std::size_t count = std::max<std::uint64_t>((info.size + parts.size - 1) / parts.size, 1);
    const auto move_part = [&](std::size_t index) {
      const ByteRange range{index * parts.size, std::min(parts.size, info.size - (index * parts.size))};
      throw_if_stopped();
      throttle_in_turn(resources_, turn_, range.length);
      resources_.with_memory(parts.in_memory ? range.length : 0, [&] { move(index, range); });
      on_bytes_(range.length);
    };
    if (parts.in_order) {
      for (std::size_t index = 0; index < count; ++index) move_part(index);
    } else {
      resources_.pool().for_each(count, move_part, count);
    }
  }

 private:
  TransferResources& resources_;
  Semaphore& turn_;
  const std::function<void(std::uint64_t)>& on_bytes_;
};

class SpooledSource : public CopySource {
 public:
  SpooledSource(const LocalStore& disk, const Spool& spool)
      : CopySource(disk, spool.path(), File::open_to_read(spool.path()).info()) {}

  void for_each_part(Parts parts, const std::function<void(std::size_t, ByteRange)>& move) const override {
    for (std::uint64_t offset = 0; offset < info.size; offset += parts.size) {
      throw_if_stopped();
      move(offset / parts.size, {offset, std::min(parts.size, info.size - offset)});
    }
  }
};

// Lets a later run know a finished copy without reading it.
std::string origin_stamp(const CopyTask& task, const FileInfo& original) {
  if (original.version.empty()) return "";
  return fingerprint(format("{}|{}|{}", canonical_path(task.from), original.size, original.version), 20);
}

}  // namespace

void refuse_changed_file(const std::string& path) {
  fail(Cause::kSourceDamaged, "{} is damaged: its checksum is not the one that serac recorded", path);
}

void check_size(const CopyTask& task, std::uint64_t actual) {
  if (actual == task.size || task.accept_other_size) return;
  fail(Cause::kWrongSize,
       "{} is {} bytes long, but its table records {}. The file may be damaged; if it is intact, --fix-sizes "
       "records its true size in the replica",
       task.from, actual, task.size);
}

Copier::Copier(const Storage& source, Storage& target, const Strings& roots, TransferResources& resources,
               std::function<void(std::uint64_t)> on_bytes)
    : source_(source), target_(target), resources_(resources), on_bytes_(std::move(on_bytes)) {
  for (const std::string& root : roots) batches_[canonical_path(root)];
}

Copier::~Copier() {
  // If this fails, the next run copies them again.
  best_effort_noexcept("keep the finished files", [&] { flush(); });
  free_spare_buffers();
}

WriteBatch& Copier::batch_for(const std::string& path) {
  const std::string place = canonical_path(path);
  const std::scoped_lock lock(mutex_);
  for (auto& [root, batch] : batches_ | std::views::reverse) {
    if (!path_below(root, place) || has_parent_segment(place)) continue;
    if (!batch) batch = target_.at(root).begin_batch(root);
    return *batch;
  }
  fail(Fault::kRefused, "{} lies outside the target", path);
}

void Copier::flush() {
  const std::scoped_lock lock(mutex_);
  for (const auto& batch : batches_ | std::views::values) {
    if (batch) batch->flush();
  }
}

void Copier::notice_earlier_run(const std::string& first_path) {
  if (!look_first_ && target_.stat(first_path)) look_first_ = true;
}

CopyResult Copier::copy(const CopyTask& task) {
  const Store& from = source_.at(task.from);
  const bool direct = target_.at(task.to).copies_directly_from(from);
  const bool look_first = !task.replace && (look_first_ || task.size > kLargestSentUnasked);
  std::optional<FileInfo> present = look_first ? target_.stat(task.to) : std::nullopt;

  FileInfo original;
  CopyResult result;
  if (!present && !direct && task.size <= kLargestWholeFile && !task.accept_other_size &&
      (task.checksum.empty() || is_crc32(task.checksum))) {
    result = copy_whole(task, original);
  } else {
    const std::optional<FileInfo> found = from.stat(task.from);
    if (!found) fail(Fault::kNotFound, "{} does not exist", task.from);
    original = *found;
    check_size(task, original.size);
    if (!present) {
      check_checksum(task, original.size);
      const PacedSource paced(from, task.from, original, resources_, turn_, on_bytes_);
      result.copied = batch_for(task.to).copy(task.to, paced, {task.replace, origin_stamp(task, original)});
      result.checksum = paced.checksums.of_whole(original.size);
    }
  }
  result.size = original.size;
  if (!result.copied) {
    look_first_ = true;
    result.checksum = confirm_same(task, original, present ? present : target_.stat(task.to));
    on_bytes_(original.size);
  }
  return result;
}

void Copier::check_checksum(const CopyTask& task, std::uint64_t size) const {
  if (!task.checksum.empty() &&
      read_checksum(source_, task.from, size, resources_, task.checksum) != task.checksum)
    refuse_changed_file(task.from);
}

CopyResult Copier::repair(CopyTask task, bool known_damaged) {
  const std::optional<FileInfo> present = target_.stat(task.to);
  const std::optional<FileInfo> original = source_.stat(task.from);
  if (!present || !original) return copy(task);
  if (!known_damaged) {
    // It is replaced only if the source's size is the recorded one, and its own is not.
    if (present->size == task.size || present->size == original->size) {
      on_bytes_(present->size);
      return {false, present->size};
    }
    task.accept_other_size = false;
  }
  if (present->size == original->size) {
    check_checksum(task, original->size);
    Copier aside(target_, target_, {std::string(parent_folder(task.to))}, resources_, [](std::uint64_t) {});
    aside.copy({task.to, format("{}.serac-replaced-{}", task.to, now_ms()), present->size});
    aside.flush();
  }
  task.replace = true;
  return copy(task);
}

CopyResult Copier::copy_whole(const CopyTask& task, FileInfo& original) {
  CopyResult result;
  throttle_in_turn(resources_, turn_, task.size);
  resources_.with_memory(task.size, [&] {
    // One byte more than recorded shows a longer file without reading all of it.
    Chunk chunk = source_.at(task.from).read(task.from, ByteRange{0, task.size + 1});
    original = {.size = chunk.bytes.size(), .version = chunk.version};
    if (original.size != task.size) check_size(task, source_.stat(task.from).value_or(original).size);
    check_size(task, original.size);
    const Buffer buffer(std::move(chunk.bytes));
    result.checksum = checksum_of(buffer.bytes());
    if (!task.checksum.empty() && result.checksum != task.checksum) refuse_changed_file(task.from);
    result.copied =
        batch_for(task.to).put(task.to, buffer.bytes(), {task.replace, origin_stamp(task, original)});
  });
  if (result.copied) on_bytes_(task.size);
  return result;
}

std::string Copier::confirm_same(const CopyTask& task, const FileInfo& original,
                                 const std::optional<FileInfo>& present) {
  if (!present)
    fail(Fault::kFailed, "cannot write {}: its name is taken, yet there is no such file", task.to);
  if (present->size == original.size) {
    if (!present->origin.empty() && present->origin == origin_stamp(task, original)) return "";
    if (auto checksum = checksum_if_same(source_, task.from, target_, task.to, original.size, resources_))
      return std::move(*checksum);
  }
  fail(
      Cause::kFileInTheWay,
      "{} already exists, and its content differs from {}. serac never replaces a file: move it away, or run "
      "verify --repair if it belongs to this replica",
      task.to, task.from);
}

WriteOutcome Copier::write(const std::string& path, const Spool& bytes, bool replace) {
  const std::optional<std::string_view> whole = bytes.in_memory();
  const LocalStore disk;
  if (whole ? batch_for(path).put(path, *whole, {.replace = replace})
            : batch_for(path).copy(path, SpooledSource(disk, bytes), {.replace = replace}))
    return WriteOutcome::kWritten;
  // Of a large file, the size mostly tells.
  if (!whole && target_.stat(path).value_or(FileInfo{}).size != bytes.size()) return WriteOutcome::kNameTaken;
  return Spool::of_file(target_, path, bytes.size()) == bytes ? WriteOutcome::kAlreadyThere
                                                              : WriteOutcome::kNameTaken;
}

}  // namespace serac
