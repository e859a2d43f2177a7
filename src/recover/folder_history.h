#pragma once

#include <limits>

#include "replicate/history.h"

namespace serac {

constexpr std::int64_t kForever = std::numeric_limits<std::int64_t>::max();

class FolderHistory;

// A time of the source's table that can be restored.
struct Period {
  // The better known first.
  enum class Kind : std::uint8_t {
    kState,      // serac has replicated that very state.
    kSnapshot,   // A later state has its snapshot and its schema.
    kLastSeen,   // The source no longer tells whether the last replicated state lasted that long.
    kOtherName,  // The table had another name then.
  };

  bool holds(std::int64_t time_ms) const { return from_ms <= time_ms && time_ms < until_ms; }
  // Throws kNotFound or kDamaged.
  CatalogEntry read_state() const;
  // What a restore must say of a state that is less than exact. Empty if it is exact.
  std::string caveat() const;

  Kind kind = Kind::kState;
  std::int64_t from_ms = 0;
  std::int64_t until_ms = 0;  // The first moment that is not in it.
  const FolderHistory* folder = nullptr;
  const HistoryEntry* entry = nullptr;
  std::optional<SnapshotSpan> span;  // For kSnapshot.
};

// The history in one table's folder.
class FolderHistory {
 public:
  // With `focus_ms`, it reads only the entries around that time. It leaves out the states whose files
  // clean-up may have deleted.
  FolderHistory(Storage storage, std::string location, ThreadPool& pool,
                std::optional<std::int64_t> focus_ms);

  // For the replica that the catalog has here, which may have no history.
  void add_current(const Catalog& catalog, const TableId& id, const CatalogEntry& replica);

  const std::string& location() const { return location_; }
  // Oldest first, and most without their metadata.
  const std::vector<HistoryEntry>& entries() const { return entries_; }
  const Strings& warnings() const { return warnings_; }
  std::uint64_t bytes_read() const { return bytes_read_; }

  // That of the same table which follows it here. Null if none does, or none was read.
  const HistoryEntry* next_after(const HistoryEntry& entry) const;
  // Whether no entry tells how long that state lasted, since it is the last, or a rename or a restore
  // follows.
  bool is_open_ended(const HistoryEntry& entry) const;
  // Of the entries that are `wanted`; they may overlap. The last state ends where it was last seen.
  std::vector<Period> periods(const std::function<bool(const HistoryEntry&)>& wanted) const;
  CatalogEntry state_of(const HistoryEntry& entry) const;
  // The newest, if it is of the table with that UUID; else null.
  Json last_state_of(const std::string& uuid) const;

 private:
  void read_entries(const std::vector<HistoryName>& chosen);
  void drop_unusable_entries(const std::vector<HistoryName>& chosen);

  const Storage storage_;
  const std::string location_;
  ThreadPool& pool_;
  const bool is_focused_;
  const std::vector<HistoryName> names_;
  std::vector<HistoryEntry> entries_;
  std::map<std::string, std::int64_t> ends_ms_;  // By the entry's name.
  std::optional<HistoryEntry> current_;
  std::string current_entry_;
  Strings warnings_;
  std::uint64_t bytes_read_ = 0;
};

// Where several hold one time, the better known stays, or else the first. The result is in order.
std::vector<Period> without_overlaps(std::vector<Period> periods);

// Throws kNotRestorable, naming the nearest times of `periods`, which must be in order.
[[noreturn]] void refuse_time(const std::vector<Period>& periods, std::int64_t time_ms);

}  // namespace serac
