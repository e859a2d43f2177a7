#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "base/clock.h"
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

enum class Depth : std::uint8_t { kMetadata, kFiles, kBytes };

struct Retention {
  std::int64_t retain_ms = 0;  // How long a snapshot outlives the source's expiry of it.
  std::int64_t grace_ms = kDayMs;
  std::int64_t most_percent = 75;  // Of a table's bytes, that one clean-up deletes without asking.
  bool drop_tables = false;
};

struct Limits {
  std::uint64_t bytes_per_second = 0;  // 0 is no limit, here and below.
  std::uint64_t bytes_per_day = 0;
  std::int64_t from_minute = 0;  // Of the day, in UTC. If the two are equal, all day.
  std::int64_t until_minute = 0;
};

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
  Retention retention;
  Limits limits;
  std::int64_t check_every_ms = 0;
  Depth check_depth = Depth::kFiles;
};

struct Monitor {
  std::string name;
  CatalogConfig source;
  std::vector<Scope> include;
  std::vector<Scope> exclude;
  std::int64_t poll_ms = 1000;
};

// A config file with every name resolved and every secret filled in.
struct Config {
  std::string file;  // Empty if none was found.
  std::map<std::string, Warehouse> warehouses;
  std::map<std::string, CatalogConfig> catalogs;
  std::map<std::string, Scope> scopes;
  std::map<std::string, Mapping> mappings;
  std::map<std::string, Replication> replications;
  std::map<std::string, Monitor> monitors;

  // Both throw kUsage, with near names. A catalog may also come from .pyiceberg.yaml.
  CatalogConfig catalog(const std::string& name) const;
  const Replication& replication(const std::string& name) const;
};

// The storage of the catalog's warehouse and of `others`. `overrides` outrank all their properties.
Storage storage_of(const CatalogConfig& catalog, const std::vector<Warehouse>& others = {},
                   const Properties& overrides = {});
std::unique_ptr<Catalog> connect(const CatalogConfig& catalog, const std::vector<Warehouse>& others = {},
                                 const Properties& overrides = {});
// The job's source or target, with the storage of that side of its mappings.
std::unique_ptr<Catalog> connect_source(const Replication& job, const Properties& overrides = {});
std::unique_ptr<Catalog> connect_target(const Replication& job, const Properties& overrides = {});
bool is_all_local(const Replication& job);

}  // namespace serac
