#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "catalog/catalog.h"
#include "config/config.h"
#include "table/digest.h"

namespace serac {

// What a replica knows of its own making, kept in its table properties. docs/replicas.md lists them.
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
  std::string digest;
  Retention retention;  // Its durations alone, for a command that has no job to give them.

  // Empty if serac did not write this table or an ancestor of it.
  static std::optional<ReplicaRecord> read(const Json& metadata);
  // Replaces any record in `metadata`, with the digest of `metadata` as it then is.
  void write(Json& metadata) const;

  // Whether a replica with this record needs nothing to become one with `wanted`.
  bool is_current(const ReplicaRecord& wanted) const;
};

}  // namespace serac
