#pragma once

#include <optional>
#include <string>
#include <vector>

#include "catalog/catalog.h"
#include "config/config.h"
#include "replicate/path_map.h"
#include "table/observer.h"
#include "transfer/resources.h"

namespace serac {

class SparkEngine;

struct ReplicaSettings {
  SnapshotChoice snapshots = SnapshotChoice::kAll;
  DataChoice data = DataChoice::kCopy;
  std::string source_warehouse;  // Either may be empty.
  std::string target_warehouse;
  std::vector<PathRule> mappings;
  bool moved = false;  // The source's files lie beside its metadata, not where it records them.
  Strings moved_from;
  bool fix_sizes = false;
  Retention retention;
  Engine engine = Engine::kLocal;
  bool two_way = false;  // The sides take turns as source, with the same mappings.

  static ReplicaSettings of(const Replication& job);
};

// What all the tables of a replication share.
struct Route {
  const Catalog& source;
  Catalog& target;
  ReplicaSettings settings;
  TransferResources& resources;
  Observer& observer;
  SparkEngine* spark = nullptr;  // If set, it copies the data files.
};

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
  std::optional<CatalogEntry> target;
  std::int64_t loaded_ms = 0;
};

}  // namespace serac
