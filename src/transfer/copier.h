#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <mutex>

#include "base/semaphore.h"
#include "base/text.h"
#include "storage/spool.h"
#include "storage/storage.h"
#include "transfer/resources.h"

namespace serac {

// Up to here, sending a file in vain costs little more than asking whether it is there.
constexpr std::uint64_t kLargestSentUnasked = 1U << 20U;

enum class WriteOutcome : std::uint8_t { kWritten, kAlreadyThere, kNameTaken };

struct CopyTask {
  std::string from;
  std::string to;
  std::uint64_t size = 0;  // As recorded; 0 or more than the file's own is a mismatch like any other.
  bool accept_other_size = false;
  bool replace = false;
  std::string checksum;  // If given, a file that does not have it is not copied: kSourceDamaged is thrown.
};

struct CopyResult {
  bool copied = false;  // False if an earlier run had finished it.
  std::uint64_t size = 0;
  std::string checksum;  // Empty if neither serac nor the store has seen its bytes.
};

// Moves one table's files to its target. Thread-safe. It replaces no file unless told to.
class Copier {
 public:
  // Every path written must lie below one of `roots`. `on_bytes` hears of bytes copied or found.
  Copier(const Storage& source, Storage& target, const Strings& roots, TransferResources& resources,
         std::function<void(std::uint64_t)> on_bytes);
  // Keeps the finished files of a run that failed or was stopped.
  ~Copier();

  // Looks for the file that a run starts with, to learn whether an earlier one got as far.
  void notice_earlier_run(const std::string& first_path);
  // Throws kDamaged for a source file of the wrong size, and kRefused if the name holds other bytes.
  CopyResult copy(const CopyTask& task);
  // Like copy, but replaces a file that is `known_damaged` or has the wrong size. If only its
  // bytes differ, they are kept as NAME.serac-replaced-TIME.
  CopyResult repair(CopyTask task, bool known_damaged);
  // It takes none of the transfers' buffers, and holds at most one part in memory.
  WriteOutcome write(const std::string& path, const Spool& bytes, bool replace = false);
  // Tells `on_bytes` of a copy that was made elsewhere.
  void count(std::uint64_t bytes) const { on_bytes_(bytes); }
  // Makes all that was written durable under its name.
  void flush();

 private:
  WriteBatch& batch_for(const std::string& path);
  CopyResult copy_whole(const CopyTask& task, FileInfo& original);
  void check_checksum(const CopyTask& task, std::uint64_t size) const;
  // Returns their checksum if it had to read them.
  std::string confirm_same(const CopyTask& task, const FileInfo& original,
                           const std::optional<FileInfo>& present);

  const Storage& source_;
  Storage& target_;
  TransferResources& resources_;
  std::function<void(std::uint64_t)> on_bytes_;
  Semaphore turn_{1};
  std::mutex mutex_;
  std::map<std::string, std::unique_ptr<WriteBatch>> batches_;  // By canonical root.
  // Set by the first taken name: in a resumed run, looking is cheaper than trying.
  std::atomic<bool> look_first_ = false;
};

[[noreturn]] void refuse_changed_file(const std::string& path);
// Throws kDamaged unless the task accepts a file of `actual` bytes.
void check_size(const CopyTask& task, std::uint64_t actual);

}  // namespace serac
