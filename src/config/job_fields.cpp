#include "config/job_fields.h"
#include "config/cron.h"

namespace serac {
namespace {

std::int64_t minute_of_day(const Yaml& hours, std::string_view time) {
  const Strings parts = split(trim(time), ':');
  const std::int64_t hour = parse_integer(parts.front()).value_or(-1);
  const std::int64_t minute = parts.size() == 1 ? 0 : parse_integer(parts[1]).value_or(-1);
  if (!parse_integer(parts.back()) || hour < 0 || hour > 24 || minute < 0 || minute > 59)
    hours.complain("the hours must be like 22:00-06:00, in UTC");
  return ((hour * 60) + minute) % (kDayMs / kMinuteMs);
}

}  // namespace

namespace field {

Field mode(JobMode& value) {
  return choice("mode", value, {"one-time", "continuous"},
                "`one-time` ends when it has caught up; `continuous` follows every commit.");
}

Field poll_interval(std::int64_t& value_ms) {
  return count("poll-ms", value_ms, "How often a running job looks for change.");
}

Field data(DataChoice& value) {
  return choice("data", value, {"copy", "shared"}, "With `shared`, the target uses the source's data files.");
}

Field on_drop(Retention& value) {
  return choice("on-drop", value.drop_tables, {"keep", "drop"},
                "What becomes of a table that the source drops.");
}

Field retain(Retention& value) {
  return duration("retain", value.retain_ms, "How long a snapshot outlives its expiry at the source.")
      .noting(value.is_retain_given);
}

Field clean_up(Retention& value, std::int64_t default_grace_ms) {
  value.grace_ms = default_grace_ms;
  Field percent = count("max-percent", value.max_percent,
                        "A clean-up of more than this share of a table's bytes waits to be confirmed.");
  // The API has always given it back as text.
  percent.type = Field::Type::kText;
  percent.schema = R"({"type": ["integer", "string"]})";
  return object("clean-up",
                {duration("grace", value.grace_ms,
                          "How long a file outlives the last snapshot that had it. A replication or a group "
                          "can restore past states for as long.")
                     .noting(value.is_grace_given),
                 percent},
                "")
      .named("CleanUp");
}

Field limits(Limits& value) {
  const auto read_hours = [&](const Yaml& given) {
    const Strings times = split(given.text(), '-');
    value.from_minute = minute_of_day(given, times.front());
    value.until_minute = minute_of_day(given, times.size() == 2 ? times.back() : "");
  };
  return object("limits",
                {bytes("bandwidth", value.bytes_per_second, "Bytes per second at most."),
                 bytes("bytes-per-day", value.bytes_per_day,
                       "The job pauses once it has copied this much, until 00:00 UTC."),
                 parsed("hours", "When it may run, in UTC, such as `22:00-06:00`.", read_hours)},
                "")
      .named("Limits");
}

Field check(CheckSchedule& value) {
  return object(
             "check",
             {duration("every", value.every_ms,
                       "How often the service checks the job. By default `7d` for a group or a continuous "
                       "replication or migration, and else never. `0s` is never.")
                  .noting(value.is_given),
              choice("depth", value.depth, depth_names(), "How far a scheduled check looks.").named("Depth")},
             "")
      .named("CheckSchedule");
}

Field rename(Renaming& value) {
  const auto read_rules = [&](const Yaml& rules) { value = renaming_in(rules); };
  return parsed("rename", "Names in the target, such as `dev.*` for `sales.*`. The most specific rule wins.",
                read_rules, R"({"type": "object", "additionalProperties": {"type": "string"}})")
      .by_table();
}

Field engine(Engine& value) {
  return choice("engine", value, {"local", "spark"}, "What reads and writes the data files.");
}

Field fix_sizes(bool& value) {
  return boolean("fix-sizes", value, "Records a file's true size where the source records another.");
}

Field schedule(std::string& value) {
  return text("schedule", value, "When the service runs a one-time job: cron, in UTC, such as `0 2 * * *`.");
}

}  // namespace field

Renaming renaming_in(const Yaml& rules) {
  Renaming renaming;
  for (const Yaml& rule : rules.members()) rule.blaming([&] { renaming.add(rule.key(), rule.text()); });
  return renaming;
}

Fields job_fields(Fields own) {
  // Only the service has a use for their values, and takes them from the document.
  own.push_back({"start", Field::Type::kBoolean, "The service starts the job if it has never run.",
                 [](const Yaml& given, const References&) { given.boolean(); }});
  own.push_back(field::parsed("notes", "Any text.", [](const Yaml& given) { given.text(); }));
  return own;
}

void check_schedule(const Yaml& entry, const CopySettings& job) {
  if (job.schedule.empty()) return;
  entry["schedule"].blaming([&] { return Cron(job.schedule); });
  if (job.mode == JobMode::kContinuous)
    entry["schedule"].complain("a continuous job never ends, so it takes no schedule");
}

void check_catalogs(const Yaml& entry, const CopySettings& job, const char* source, const char* target,
                    bool may_ask_server) {
  check_schedule(entry, job);
  if (job.source.name == job.target.name)
    entry[target].complain(format("the {} and the {} are the same catalog", source, target));
  if (job.target.warehouse.location.empty() && job.mappings.empty() &&
      !(may_ask_server && job.target.type == "rest"))
    entry[target].complain(format("catalog '{}' needs a warehouse to be a {}", job.target.name, target));
}

}  // namespace serac
