#include "config/job_sections.h"

#include <algorithm>

#include "base/bytes.h"
#include "base/hash.h"

namespace serac {
namespace {

Retention read_retention(const Yaml& entry) {
  const Yaml& clean_up = entry["clean-up"];
  clean_up.allow_only({"grace", "max-percent"});
  Retention retention{.retain_ms = entry["retain"].duration_ms(0),
                      .drop_tables = entry["on-drop"].choice({"keep", "drop"}) == 1};
  retention.grace_ms = clean_up["grace"].duration_ms(retention.grace_ms);
  if (clean_up["max-percent"].is_set()) retention.most_percent = clean_up["max-percent"].positive_integer();
  return retention;
}

std::int64_t minute_of_day(const Yaml& hours, std::string_view time) {
  const Strings parts = split(trim(time), ':');
  const std::int64_t hour = parse_integer(parts.front()).value_or(-1);
  const std::int64_t minute = parts.size() == 1 ? 0 : parse_integer(parts[1]).value_or(-1);
  if (!parse_integer(parts.back()) || hour < 0 || hour > 24 || minute < 0 || minute > 59)
    hours.complain("the hours must be like 22:00-06:00, in UTC");
  return ((hour * 60) + minute) % (kDayMs / kMinuteMs);
}

Limits read_limits(const Yaml& entry) {
  entry.allow_only({"bandwidth", "bytes-per-day", "hours"});
  Limits limits{entry["bandwidth"].byte_count(0), entry["bytes-per-day"].byte_count(0)};
  if (!entry["hours"].is_set()) return limits;
  const Strings times = split(entry["hours"].text(), '-');
  limits.from_minute = minute_of_day(entry["hours"], times.front());
  limits.until_minute = minute_of_day(entry["hours"], times.size() == 2 ? times.back() : "");
  return limits;
}

// Besides those that every job has.
void allow_keys(const Yaml& entry, Strings keys) {
  keys.append_range(Strings{"start", "notes"});
  entry.allow_only(keys);
  entry["start"].boolean();
  entry["notes"].text();
}

std::int64_t count_or(const Yaml& value, std::int64_t fallback) {
  return value.is_set() ? value.positive_integer() : fallback;
}

CheckSchedule read_check(const Yaml& entry) {
  entry.allow_only({"every", "depth"});
  return {entry["every"].duration_ms(0),
          entry["depth"].is_set() ? static_cast<Depth>(entry["depth"].choice(depth_names())) : Depth::kFiles};
}

// What the jobs between two catalogs share.
Replication read_route(const Yaml& entry, const References& references, const char* source,
                       const char* target) {
  Replication job{.name = entry.key(),
                  .source = references.catalog(entry.required(source)),
                  .target = references.catalog(entry.required(target)),
                  .mode = static_cast<JobMode>(entry["mode"].choice({"one-time", "continuous"})),
                  .snapshots = static_cast<SnapshotChoice>(entry["snapshots"].choice({"all", "latest"})),
                  .data = static_cast<DataChoice>(entry["data"].choice({"copy", "shared"})),
                  .include = references.scopes(entry["include"]),
                  .exclude = references.scopes(entry["exclude"]),
                  .mappings = references.mappings(entry["mappings"]),
                  .retention = read_retention(entry),
                  .limits = read_limits(entry["limits"]),
                  .check = read_check(entry["check"])};
  job.poll_ms = count_or(entry["poll-ms"], job.poll_ms);
  if (job.source.name == job.target.name)
    entry[target].complain(cat("the {} and the {} are the same catalog", source, target));
  if (job.target.warehouse.location.empty() && job.mappings.empty()) {
    entry[target].complain(cat("catalog '{}' needs a warehouse to be a {}", job.target.name, target));
  }
  return job;
}

JobDefinition read_replication(const Yaml& entry, const References& references) {
  allow_keys(entry, {"source", "target", "mode", "snapshots", "include", "exclude", "mappings", "poll-ms",
                     "retain", "on-drop", "data", "limits", "clean-up", "check", "engine"});
  Replication job = read_route(entry, references, "source", "target");
  job.engine = static_cast<Engine>(entry["engine"].choice({"local", "spark"}));
  if (job.include.empty())
    entry.required("include").complain("a replication must include at least one scope");
  return job;
}

JobDefinition read_monitor(const Yaml& entry, const References& references) {
  allow_keys(entry, {"source", "include", "exclude", "poll-ms"});
  Monitor monitor{entry.key(), references.catalog(entry.required("source")),
                  references.scopes(entry.required("include")), references.scopes(entry["exclude"])};
  monitor.poll_ms = count_or(entry["poll-ms"], monitor.poll_ms);
  if (monitor.include.empty()) entry["include"].complain("a monitor must include at least one scope");
  return monitor;
}

JobDefinition read_migration(const Yaml& entry, const References& references) {
  allow_keys(entry,
             {"source", "target", "mode", "include", "exclude", "mappings", "poll-ms", "on-drop", "data",
              "limits", "clean-up", "check", "reconcile", "keep-snapshots", "table-properties"});
  Migration job{read_route(entry, references, "source", "target")};
  if (job.source.type != "hive") entry["source"].complain("a migration's source must be a hive catalog");
  job.reconcile_ms = entry["reconcile"].duration_ms(job.reconcile_ms);
  job.snapshots_kept = count_or(entry["keep-snapshots"], job.snapshots_kept);
  job.carries_properties = entry["table-properties"].boolean();
  return job;
}

// PostgreSQL allows 63 of a-z, 0-9 and _.
std::string slot_name(const Yaml& entry) {
  constexpr std::string_view kAllowed = "abcdefghijklmnopqrstuvwxyz0123456789_";
  constexpr std::size_t kLongest = 63;
  std::string name = entry["slot"].is_set() ? entry["slot"].text() : "serac_" + entry.key();
  if (!name.empty() && name.size() <= kLongest && name.find_first_not_of(kAllowed) == std::string::npos)
    return name;
  if (entry["slot"].is_set()) entry["slot"].complain("a slot's name has up to 63 of a-z, 0-9 and _");
  name = to_lower(name).substr(0, 50);
  std::ranges::replace_if(name, [&](char letter) { return !kAllowed.contains(letter); }, '_');
  return cat("{}_{}", name, fingerprint(entry.key(), 8));
}

void read_stream_source(const Yaml& source, Stream& job) {
  source.allow_only({"postgres", "kafka"});
  if (source["postgres"].is_set() == source["kafka"].is_set())
    source.complain("the source needs either 'postgres' or 'kafka'");
  job.postgres = source["postgres"].text();
  if (source["postgres"].is_set()) {
    if (job.postgres.starts_with("postgresql://") || job.postgres.starts_with("postgres://")) return;
    source["postgres"].complain("write it as a URI, like postgresql://user@host/database");
  }
  source["kafka"].required("bootstrap.servers");
  job.topics = source["kafka"].required("topics").text();
  source["kafka"]["topics"].blaming([&] { return Scope::by_pattern("", {}, job.topics); });
  job.kafka = source["kafka"].properties();
  job.kafka.erase("topics");
}

// "region", "day(created)" or "bucket(16, id)".
Json read_partition_field(const Yaml& field) {
  const std::string text = field.text();
  const std::size_t open = text.find('(');
  if (open == std::string::npos || !text.ends_with(')'))
    return Json::object({{"name", text}, {"transform", "identity"}, {"source", text}});
  const std::string function = to_lower(trim(text.substr(0, open)));
  const Strings arguments = split(text.substr(open + 1, text.size() - open - 2), ',');
  const bool takes_number = function == "bucket" || function == "truncate";
  const Strings functions{"year", "month", "day", "hour", "bucket", "truncate"};
  if (!std::ranges::contains(functions, function))
    field.complain(cat("there is no transform '{}'{}", function, suggestion(function, functions)));
  const std::int64_t number = arguments.size() == 2 ? parse_integer(trim(arguments.front())).value_or(0) : 0;
  if (takes_number ? number <= 0 : arguments.size() != 1)
    field.complain(cat("write it as {}({}COLUMN)", function, takes_number ? "NUMBER, " : ""));
  const std::string_view column = trim(arguments.back());
  return Json::object({{"name", cat("{}_{}", column, function)},
                       {"transform", takes_number ? cat("{}[{}]", function, number) : function},
                       {"source", column}});
}

JobDefinition read_stream(const Yaml& entry, const References& references) {
  allow_keys(entry, {"source", "tables", "target", "namespace", "slot", "exclude-columns", "partition-by",
                     "sync-interval", "batch-size", "compact-interval", "deletes", "keep-snapshots",
                     "clean-up", "retained-wal-warning", "check"});
  Stream job{.name = entry.key(),
             .slot = slot_name(entry),
             .tables = references.scopes(entry["tables"]),
             .target = references.catalog(entry.required("target")),
             .space = split(entry.required("namespace").text(), '.'),
             .deletes = static_cast<DeleteChoice>(entry["deletes"].choice({"position", "vectors", "none"})),
             .retention = read_retention(entry),
             .wal_warning_bytes = entry["retained-wal-warning"].byte_count(kGiB),
             .check = read_check(entry["check"])};
  read_stream_source(entry.required("source"), job);
  if (!job.tables.empty() && job.postgres.empty())
    entry["tables"].complain("from Kafka, 'topics' chooses the tables");
  if (job.tables.empty() && !job.postgres.empty())
    entry.required("tables").complain("a stream needs at least one table");
  if (job.target.warehouse.location.empty())
    entry["target"].complain(cat("catalog '{}' needs a warehouse to be a target", job.target.name));
  for (const Yaml& column : entry["exclude-columns"].items()) {
    if (split(column.text(), '.').size() < 3) column.complain("write a column as schema.table.column");
    job.excluded_columns.push_back(column.text());
  }
  for (const Yaml& table : entry["partition-by"].members()) {
    for (const Yaml& field : table.items())
      job.partitioning[table.key()].push_back(read_partition_field(field));
  }
  // A busy stream leaves files behind every few seconds.
  if (!entry["clean-up"]["grace"].is_set()) job.retention.grace_ms = kHourMs;
  job.sync_ms = entry["sync-interval"].duration_ms(job.sync_ms);
  job.compact_ms = entry["compact-interval"].duration_ms(job.compact_ms);
  job.batch_size = count_or(entry["batch-size"], job.batch_size);
  job.snapshots_kept = count_or(entry["keep-snapshots"], job.snapshots_kept);
  return job;
}

EndpointAccess read_access(const Yaml& entry) {
  entry.allow_only({"token", "clients", "vend-credentials"});
  EndpointAccess access{.token = entry["token"].text(),
                        .vends_credentials = entry["vend-credentials"].boolean()};
  for (const Yaml& client : entry["clients"].items()) {
    client.allow_only({"id", "secret"});
    if (client.required("secret").text().empty()) client.complain("the client's secret is empty");
    access.clients[client.required("id").text()] = client["secret"].text();
  }
  return access;
}

JobDefinition read_group(const Yaml& entry, const References& references) {
  allow_keys(entry, {"primary", "secondary", "include", "exclude", "mappings", "poll-ms", "data", "commit",
                     "timeout", "endpoint", "clean-up", "check"});
  FailoverGroup group{read_route(entry, references, "primary", "secondary")};
  group.mode = JobMode::kContinuous;
  group.synchronous = entry["commit"].choice({"asynchronous", "synchronous"}) == 1;
  group.timeout_ms = entry["timeout"].duration_ms(group.timeout_ms);
  group.endpoint = read_access(entry["endpoint"]);
  for (const CatalogConfig* site : {&group.source, &group.target}) {
    if (site->warehouse.location.empty())
      entry.complain(cat("catalog '{}' needs a warehouse, to hold the group's record", site->name));
    if (group.data == DataChoice::kShared && (site->type == "hadoop" || site->type == "rest")) {
      entry["data"].complain(
          cat("a {} catalog cannot be pointed at another's metadata files; shared data needs "
              "hive, jdbc or glue catalogs",
              site->type));
    }
  }
  return group;
}

}  // namespace

void read_jobs(const Yaml& root, const References& references, Config& config) {
  for (const auto& [section, read] : {std::pair("replications", &read_replication),
                                      {"monitors", &read_monitor},
                                      {"migrations", &read_migration},
                                      {"streams", &read_stream},
                                      {"failover-groups", &read_group}}) {
    for (const Yaml& entry : root[section].members()) {
      // A replication and a monitor may share a name in a file, since only the first can be run from it.
      if (!config.jobs.emplace(entry.key(), read(entry, references)).second && read != &read_monitor)
        entry.complain(cat("another job is called '{}'", entry.key()));
    }
  }
}

}  // namespace serac
