#pragma once

#include <optional>
#include <string>
#include <vector>

#include "catalog/catalog.h"
#include "replicate/path_map.h"
#include "replicate/settings.h"
#include "table/observer.h"
#include "table/ownership.h"
#include "transfer/resources.h"

namespace serac {

struct ReplicaSettings {
  SnapshotChoice snapshots = SnapshotChoice::kAll;
  DataChoice data = DataChoice::kCopy;
  std::string source_warehouse;  // Either may be empty.
  std::string target_warehouse;
  std::vector<PathRule> mappings;
  bool moved = false;  // The source's files lie beside its metadata, not where it records them.
  Strings moved_from;
  bool fix_sizes = false;
  Retention retention{.grace_ms = kRestoreWindowMs};
  std::int64_t lock_ms = 0;  // For how long the target's store locks what is written to it.
  bool two_way = false;      // The sides take turns as source, with the same mappings.
  Renaming renaming;
  Writer writer;

  static ReplicaSettings of(const Replication& job);
  // For the way back from the target to the source.
  ReplicaSettings reversed() const;
};

// What all the tables of a replication share.
struct Route {
  const Catalog& source;
  Catalog& target;
  ReplicaSettings settings;
  TransferResources& resources;
  Observer& observer;
  Catalog* writable_source = nullptr;  // Only for a check that was asked to repair the source.
};

// Some catalogs' stores take only Iceberg's own kinds of file. Runs `write`, and returns false if that is why
// it fails.
bool write_beside_table(const Route& route, const std::function<void()>& write);
constexpr std::string_view kNothingBesideTable =
    "the target's store takes no history or checksums beside the table, so only its present snapshots can be "
    "restored";

struct TableNames {
  TableId source;
  TableId target;
};

// A table as both catalogs had it at one moment.
struct TablePair {
  // Throws kNotFound if the source lacks it.
  static TablePair load(const Route& route, const TableNames& names);

  TableNames names;
  CatalogEntry source;
  std::optional<CatalogEntry> target;  // Without metadata if that is lost.
  Moment loaded = Moment::now();
};

}  // namespace serac
