#pragma once

#include <any>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "base/clock.h"
#include "base/error.h"
#include "catalog/open.h"
#include "config/renaming.h"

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
  std::function<std::unique_ptr<Catalog>(const CatalogSettings&, Storage)> open = open_catalog;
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

const Strings& depth_names();

struct CheckSchedule {
  // With the interval that holds for a job of that mode.
  CheckSchedule for_mode(JobMode mode) const {
    return is_given || mode == JobMode::kOneTime ? *this : CheckSchedule{7 * kDayMs, depth};
  }

  std::int64_t every_ms = 0;  // 0 is never.
  Depth depth = Depth::kFiles;
  bool is_given = false;  // The interval.
};

// The default grace period of replicas, within which each of their states can be restored.
constexpr std::int64_t kRestoreWindowMs = 7 * kDayMs;

struct Retention {
  std::int64_t retain_ms = 0;  // How long a snapshot outlives the source's expiry of it.
  std::int64_t grace_ms = kDayMs;
  std::int64_t max_percent = 75;  // Of a table's bytes, that one clean-up deletes without asking.
  bool drop_tables = false;
  bool is_retain_given = false;
  bool is_grace_given = false;
};

struct Limits {
  std::uint64_t bytes_per_second = 0;  // 0 is no limit, here and below.
  std::uint64_t bytes_per_day = 0;
  std::int64_t from_minute = 0;  // Of the day, in UTC. If the two are equal, all day.
  std::int64_t until_minute = 0;
};

// The names of the config's jobs that stand in the way of copying from `source` to that table of `target`.
using JobsWriting = std::function<Strings(const Catalog& source, const Catalog& target, const TableId&)>;

// What the jobs between two catalogs share.
struct CopySettings {
  std::string name;
  CatalogConfig source;
  CatalogConfig target;
  JobMode mode = JobMode::kOneTime;
  DataChoice data = DataChoice::kCopy;
  std::vector<Scope> include;
  std::vector<Scope> exclude;
  std::vector<Mapping> mappings;
  std::int64_t poll_ms = 1000;
  Retention retention;
  Limits limits;
  CheckSchedule check;
  Renaming renaming;
  JobsWriting jobs_writing;
  std::string schedule;  // Empty for none.
  Engine engine = Engine::kLocal;
};

struct JobDefinition {
  std::string section;  // Such as "replications".
  std::string name;
  std::any settings;  // The kind's own struct.
};

// A config file with its names resolved and its secrets filled in.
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
    const auto* found = std::any_cast<Kind>(&job(name).settings);
    if (found == nullptr) fail(Fault::kUsage, "'{}' is not a {}", name, kind);
    return *found;
  }
};

// With the storage of the catalog's warehouse and of `others`. `overrides` outrank all their properties.
std::unique_ptr<Catalog> connect(const CatalogConfig& catalog, const std::vector<Warehouse>& others = {},
                                 const Properties& overrides = {});
// The job's source or target, with the storage of that side of its mappings.
std::unique_ptr<Catalog> connect_source(const CopySettings& job, const Properties& overrides = {});
std::unique_ptr<Catalog> connect_target(const CopySettings& job, const Properties& overrides = {});
bool is_all_local(const CopySettings& job);

}  // namespace serac
