#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include <variant>
#include "base/clock.h"
#include "base/error.h"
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

enum class Engine : std::uint8_t { kLocal, kSpark };
enum class Depth : std::uint8_t { kMetadata, kFiles, kBytes };
enum class DeleteChoice : std::uint8_t { kPosition, kVectors, kNone };

const Strings& depth_names();

struct CheckSchedule {
  std::int64_t every_ms = 0;  // 0 is never.
  Depth depth = Depth::kFiles;
};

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
  CheckSchedule check;
  Engine engine = Engine::kLocal;
};

struct Monitor {
  std::string name;
  CatalogConfig source;
  std::vector<Scope> include;
  std::vector<Scope> exclude;
  std::int64_t poll_ms = 1000;
};

// All that it shares with a replication means the same. Without `include` it takes every table.
struct Migration : Replication {
  std::int64_t reconcile_ms = 5 * kMinuteMs;
  std::int64_t snapshots_kept = 200;
  bool carries_properties = false;
};

struct Stream {
  std::string name;
  std::string postgres;  // A URI; empty for Kafka.
  std::string slot;      // Also names the publication.
  Properties kafka;      // librdkafka's settings.
  std::string topics;
  std::vector<Scope> tables;
  Strings excluded_columns;  // schema.table.column
  // By schema.table: fields as {name, transform, source}.
  std::map<std::string, std::vector<Json>> partitioning;
  CatalogConfig target;
  Namespace space;
  std::int64_t sync_ms = 2000;
  std::int64_t batch_size = 100'000;
  std::int64_t compact_ms = 4000;
  DeleteChoice deletes = DeleteChoice::kPosition;
  std::int64_t snapshots_kept = 100;
  Retention retention;
  std::uint64_t wal_warning_bytes = 0;
  CheckSchedule check;
};

struct EndpointAccess {
  std::string token;
  Properties clients;  // OAuth2 client ids and their secrets.
  bool vends_credentials = false;
};

// The replication as it runs at first, from the first primary to the first secondary. Without
// `include` it takes every table.
struct FailoverGroup : Replication {
  bool synchronous = false;
  std::int64_t timeout_ms = 30'000;
  EndpointAccess endpoint;
};

using JobDefinition = std::variant<Replication, Monitor, Migration, Stream, FailoverGroup>;

// A config file with every name resolved and every secret filled in.
struct Config {
  std::string file;  // Empty if none was found.
  std::map<std::string, Warehouse> warehouses;
  std::map<std::string, CatalogConfig> catalogs;
  std::map<std::string, Scope> scopes;
  std::map<std::string, Mapping> mappings;
  std::map<std::string, JobDefinition> jobs;

  // These throw kUsage, with near names. A catalog may also come from .pyiceberg.yaml.
  CatalogConfig catalog(const std::string& name) const;
  const JobDefinition& job(const std::string& name) const;

  // `kind` names that kind of job in the error.
  template <typename Kind>
  const Kind& job_as(const std::string& name, std::string_view kind) const {
    const auto* found = std::get_if<Kind>(&job(name));
    if (found == nullptr) fail(Fault::kUsage, "'{}' is not a {}", name, kind);
    return *found;
  }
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
