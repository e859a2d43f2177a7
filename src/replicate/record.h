#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "catalog/catalog.h"
#include "config/config.h"
#include "table/digest.h"

namespace serac {

// Where a replica's history stands.
struct HistoryLink {
  std::string entry;            // The name of this state's. Empty if it has none.
  std::int64_t bytes_left = 0;  // That patches may take before the next full entry.
  std::int64_t own_files = 0;   // How many of the newest files of the metadata log serac has written.
};

// What a replica knows of its own making, kept in its table properties. docs/formats.md lists them.
struct ReplicaRecord {
  std::string source_catalog;
  std::string source_table;
  std::string source_metadata_location;
  std::string source_digest;
  std::int64_t source_updated_ms = 0;
  std::int64_t source_sequence_number = 0;
  SnapshotChoice snapshots = SnapshotChoice::kAll;
  std::string settings;
  std::string placement;
  std::string owner;
  std::string files_folder;
  bool own_spellings = false;
  bool is_placed_by_catalog = false;
  bool has_single_slashes = false;
  std::string digest;
  Retention retention;  // Its durations alone.
  std::string job;
  HistoryLink history;
  std::int64_t locked_until_ms = 0;  // All of its files are, at least.
  std::int64_t restored_ms = 0;      // If it was copied back from a replica, and is none.
  std::int64_t named_ms = 0;         // If the source has renamed it, when serac saw that.

  // Empty if serac did not write this table or an ancestor of it.
  static std::optional<ReplicaRecord> read(const Json& metadata);
  // Replaces any record in `metadata`, with the digest of `metadata` as it then is.
  void write(Json& metadata) const;
  // The same, where the digest of `metadata` is known or does not matter.
  void write(Json& metadata, const std::string& its_digest) const;

  // Whether a replica with this record needs nothing to become one with `wanted`.
  bool is_current(const ReplicaRecord& wanted) const;
};

}  // namespace serac
