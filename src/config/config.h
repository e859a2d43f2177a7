#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "catalog/open.h"
#include "config/scope.h"

namespace serac {

struct Warehouse {
  std::string location;  // Empty for none.
  Properties properties;
};

struct CatalogConfig {
  std::string name;
  std::string type;
  Warehouse warehouse;
  Properties properties;
};

struct Mapping {
  Warehouse source;  // Each with the mapping's path added to its location.
  Warehouse target;
};

enum class JobMode : std::uint8_t { kOneTime, kContinuous };
enum class SnapshotChoice : std::uint8_t { kAll, kLatest };
enum class DataChoice : std::uint8_t { kCopy, kShared };

struct Replication {
  std::string name;
  CatalogConfig source;
  CatalogConfig target;
  JobMode mode = JobMode::kOneTime;
  SnapshotChoice snapshots = SnapshotChoice::kAll;
  DataChoice data = DataChoice::kCopy;
  std::vector<Scope> include;
  std::vector<Scope> exclude;
  std::vector<Mapping> mappings;
  std::int64_t poll_ms = 1000;
  std::uint64_t bytes_per_second = 0;
};

// A config file with every name resolved and every secret filled in.
struct Config {
  std::string file;  // Empty if none was found.
  std::map<std::string, Warehouse> warehouses;
  std::map<std::string, CatalogConfig> catalogs;
  std::map<std::string, Replication> replications;

  // Both throw kUsage, with near names. A catalog may also come from .pyiceberg.yaml.
  CatalogConfig catalog(const std::string& name) const;
  const Replication& replication(const std::string& name) const;
};

// The storage of the catalog's warehouse and of `others`. `overrides` outrank all their properties.
Storage storage_of(const CatalogConfig& catalog, const std::vector<Warehouse>& others = {},
                   const Properties& overrides = {});
std::unique_ptr<Catalog> connect(const CatalogConfig& catalog, const std::vector<Warehouse>& others = {},
                                 const Properties& overrides = {});

}  // namespace serac
