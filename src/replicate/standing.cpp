#include "replicate/standing.h"

#include <algorithm>
#include <ranges>

#include "base/clock.h"
#include "base/error.h"
#include "iceberg/metadata.h"
#include "storage/path.h"

namespace serac {
namespace {

// How many entries of the source's metadata log follow the recorded state.
std::optional<std::int64_t> logged_since(const ReplicaRecord& record, const CatalogEntry& source) {
  const std::vector<Json>& log = source.metadata["metadata-log"].items();
  const auto found = std::ranges::find_if(log | std::views::reverse, [&](const Json& entry) {
    return file_name(entry["metadata-file"].text()) == file_name(record.source_metadata_location) &&
           entry.optional_integer("timestamp-ms") == record.source_updated_ms;
  });
  if (found != log.rend()) return found - log.rbegin();
  // Writers differ in which of the two they keep exactly.
  const auto alike = std::ranges::find_if(log | std::views::reverse, [&](const Json& entry) {
    return entry.optional_integer("timestamp-ms") == record.source_updated_ms ||
           (entry["metadata-file"].text() == record.source_metadata_location &&
            !file_name(record.source_metadata_location).starts_with('v'));
  });
  return alike == log.rend() ? std::nullopt : std::optional(alike - log.rbegin());
}

// Why the source cannot descend from the state that the replica was made of, if it cannot.
std::optional<std::string> sign_of_lost_commits(const ReplicaRecord& record, const TablePair& pair,
                                                const CatalogEntry& replica, bool same_origin) {
  if (pair.source.is_view()) {
    if (last_change_ms(pair.source.metadata) >= record.source_updated_ms) return std::nullopt;
    return "its newest version is older than the replica's";
  }
  const TableMetadata source(pair.source.metadata);
  if (source.last_sequence_number < record.source_sequence_number) {
    return cat("its last sequence number is {}, and the replica's is {}", source.last_sequence_number,
               record.source_sequence_number);
  }
  const TableMetadata copy(replica.metadata);
  std::map<std::int64_t, std::int64_t> by_sequence_number;
  for (const Snapshot& snapshot : copy.snapshots) by_sequence_number[snapshot.sequence_number] = snapshot.id;
  for (const Snapshot& snapshot : source.snapshots) {
    const auto twin = by_sequence_number.find(snapshot.sequence_number);
    if (snapshot.sequence_number > 0 && twin != by_sequence_number.end() &&
        copy.find_snapshot(snapshot.id) == nullptr && source.find_snapshot(twin->second) == nullptr) {
      return cat("sequence number {} is snapshot {} there, and snapshot {} in the replica",
                 snapshot.sequence_number, snapshot.id, twin->second);
    }
  }
  if (source.last_updated_ms == record.source_updated_ms || logged_since(record, pair.source))
    return std::nullopt;
  if (source.last_updated_ms < record.source_updated_ms &&
      source.last_sequence_number == record.source_sequence_number) {
    return cat("it was last updated at {}, and the replica has its state of {}",
               format_time(source.last_updated_ms), format_time(record.source_updated_ms));
  }
  const std::vector<Json>& log = pair.source.metadata["metadata-log"].items();
  // Another replica of the table has a log of its own, which never held the recorded state.
  const bool is_sibling = !same_origin && ReplicaRecord::read(pair.source.metadata);
  if (!is_sibling && !log.empty() && log.front().integer("timestamp-ms") < record.source_updated_ms) {
    return cat("its history passes over the state of {} that the replica has",
               format_time(record.source_updated_ms));
  }
  // The log is too short to tell, and format 1 has no sequence numbers to go by.
  for (const Snapshot& lost : copy.snapshots) {
    if (source.format_version > 1 || !lost.parent_id || source.find_snapshot(lost.id) != nullptr) continue;
    for (const Snapshot& other : source.snapshots) {
      if (other.parent_id == lost.parent_id && copy.find_snapshot(other.id) == nullptr) {
        return cat("it has snapshot {} in the place of the replica's {}", other.id, lost.id);
      }
    }
  }
  return std::nullopt;
}

bool lies_in_source(const Route& route, const CatalogEntry& source, const CatalogEntry& target) {
  const std::string& location = source.metadata.string("location");
  return !route.settings.moved &&
         canonical_path(location) == canonical_path(target.metadata["location"].text()) &&
         route.source.storage().identity(location) == route.target.storage().identity(location);
}

bool is_fail_back(const Route& route, const CatalogEntry& source, const std::string& target_digest) {
  const auto origin = ReplicaRecord::read(source.metadata);
  return origin && origin->source_digest == target_digest && origin->snapshots == SnapshotChoice::kAll &&
         route.settings.snapshots == SnapshotChoice::kAll;
}

}  // namespace

Standing::Standing(const Route& route, const TablePair& pair) {
  if (!pair.target || pair.target->metadata.is_null()) return;
  const CatalogEntry& target = *pair.target;
  if (owner_fingerprint(route.source, pair.names.source) ==
      owner_fingerprint(route.target, pair.names.target)) {
    fail(Fault::kRefused, "the source and the target are one table, at {}",
         target.metadata["location"].text());
  }
  record = ReplicaRecord::read(target.metadata);
  const bool same_origin = record && record->source_catalog == catalog_fingerprint(route.source) &&
                           record->source_table == pair.names.source.to_string();
  const std::string uuid = uuid_of(target.metadata);
  // Format 1 may lack a UUID, and gain one with a later commit.
  same_table = uuid.empty() ? same_origin : uuid == uuid_of(pair.source.metadata);
  const std::string digest =
      while_reading(target.metadata_location, [&] { return state_digest(target.metadata); });
  const bool untouched = record && record->digest == digest;

  kind = Kind::kAhead;
  if (lies_in_source(route, pair.source, target)) {
    same_table = false;
    objection = "the target's table lies in the source's own folder, so it is no copy";
  } else if (same_table && untouched) {
    const auto sign = sign_of_lost_commits(*record, pair, target, same_origin);
    if (sign) objection = cat("the source has gone back in time, as after a restore from backup: {}", *sign);
    if (!sign) kind = Kind::kFollowing;
  } else if (same_table && is_fail_back(route, pair.source, digest)) {
    kind = Kind::kOriginal;
  } else if (same_origin && untouched) {
    kind = Kind::kRecreated;
  } else if (record && (same_table || same_origin)) {
    objection = "someone else has committed to the replica since serac last did";
  } else if (same_table) {
    objection = "the target holds a state of this table that serac did not put there";
  } else {
    objection = cat("the target holds an unrelated table of that name, with UUID {}", uuid);
  }
}

void Standing::disown(const std::string& reason) {
  same_table = false;
  disowned = true;
  if (kind == Kind::kAbsent) return;
  kind = Kind::kAhead;
  objection = reason;
}

bool is_untouched_replica(const CatalogEntry& entry, const Catalog& source) {
  const auto record = ReplicaRecord::read(entry.metadata);
  return record && record->source_catalog == catalog_fingerprint(source) &&
         record->digest == state_digest(entry.metadata);
}

std::int64_t commits_since(const ReplicaRecord& record, const CatalogEntry& source) {
  if (record.source_digest == state_digest(source.metadata)) return 0;
  if (record.source_metadata_location == source.metadata_location) return 1;
  if (const auto logged = logged_since(record, source)) return *logged + 1;
  const std::int64_t sequence_number = source.metadata.optional_integer("last-sequence-number").value_or(0);
  return std::max<std::int64_t>(std::ssize(source.metadata["metadata-log"].items()) + 1,
                                sequence_number - record.source_sequence_number);
}

}  // namespace serac
