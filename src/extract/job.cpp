#include "extract/job.h"

#include <algorithm>
#include <ranges>

#include "config/job_fields.h"
#include "engine/reconciler.h"
#include "extract/extracted_tables.h"

namespace serac::extract {
namespace {

constexpr const char* kRulesSchema = R"({"type": "object", "additionalProperties": {
  "type": ["object", "null"], "additionalProperties": false, "properties": {
    "where": {"type": "string", "description": "The rows to keep."},
    "columns": {"type": ["array", "string"], "items": {"type": "string"},
                "description": "The only columns to keep."},
    "drop-columns": {"type": ["array", "string"], "items": {"type": "string"},
                     "description": "Columns to leave out."},
    "mask": {"type": "object", "description": "How each named column is hidden.",
             "additionalProperties": {"type": "string", "enum": ["keep", "hash", "null"]}}}}})";

// A key without a value would hide nothing, which its writer cannot have meant.
TableRule read_rule(const Yaml& entry) {
  entry.allow_only({"where", "columns", "drop-columns", "mask"});
  TableRule rule;
  for (const Yaml& given : entry.members()) {
    if (!given.is_set() || (given.key() == "columns" && given.items().empty()))
      given.complain(format("{} is empty", given.key()));
  }
  if (entry["where"].is_set()) {
    rule.where = entry["where"].text();
    rule.filter = entry["where"].blaming([&] { return Filter::parse(rule.where); });
  }
  for (const Yaml& name : entry["columns"].items()) rule.kept.push_back(name.text());
  for (const Yaml& name : entry["drop-columns"].items()) rule.dropped.push_back(name.text());
  for (const Yaml& mask : entry["mask"].members()) {
    if (!mask.is_set()) mask.complain(format(R"(to blank column {}, write "null" in quotes)", mask.key()));
    rule.masks[mask.key()] = static_cast<Mask>(mask.choice({"keep", "hash", "null"}));
  }
  return rule;
}

Fields extract_fields(Extract& job) {
  const auto read_rules = [&](const Yaml& rules) {
    for (const Yaml& rule : rules.members()) {
      if (rule.key().contains('*')) rule.complain("a rule is for one table, so its name can have no *");
      job.rules[rule.blaming([&] { return TableId::parse(rule.key()); })] = read_rule(rule);
    }
  };
  Field version =
      field::count("format-version", job.format_version, "2 or 3. The source's by default, and at least 2.");
  version.fallback = {};
  // What an extract deletes, the source still has.
  job.retention.max_percent = 100;
  return job_fields({
      field::catalog("source", job.source, "A catalog's name."),
      field::catalog("target", job.target,
                     "A catalog's name. It may be the source, if the tables get other names."),
      field::mode(job.mode),
      field::schedule(job.schedule),
      field::scopes("include", job.include, "The tables to take.").required(),
      field::scopes("exclude", job.exclude, "The tables to leave out of those."),
      field::rename(job.renaming),
      field::parsed("tables", "By a table's name in the source, the rows and columns that its extract shows.",
                    read_rules, kRulesSchema)
          .by_table(),
      field::text("mask-key", job.mask_key, "The key of the `hash` mask.").secret(),
      field::boolean("writable", job.is_writable, "A refresh replaces what others wrote, without asking."),
      version,
      field::poll_interval(job.poll_ms),
      field::duration("reconcile", job.reconcile_ms, "How often a continuous job moves its rolling windows."),
      field::on_drop(job.retention),
      field::limits(job.limits),
      field::clean_up(job.retention),
      field::check(job.check),
      field::engine(job.engine),
  });
}

std::any read_extract(const Yaml& entry, const References& references) {
  Extract job{{.name = entry.key()}};
  read_fields(entry, extract_fields(job), references);
  check_schedule(entry, job);
  if (job.include.empty()) entry["include"].complain("an extract must include at least one scope");
  if (job.target.warehouse.location.empty())
    entry["target"].complain(format("catalog '{}' needs a warehouse to be a target", job.target.name));
  if (job.source.name == job.target.name && job.renaming.targets().empty())
    entry["target"].complain(
        "the source and the target are the same catalog, so the extracts need other names: add `rename`");
  if (job.format_version == 1 || job.format_version > 3)
    entry["format-version"].complain("an extract's format-version is 2 or 3");
  for (const Yaml& given : entry["tables"].members()) {
    const TableId id = TableId::parse(given.key());
    if (!Selection::of(job).covers(id))
      given.complain(format("{} has a rule, and is not in the job's scopes", given.key()));
    if (job.mask_key.empty() &&
        std::ranges::contains(job.rule_for(id).masks | std::views::values, Mask::kHash))
      given["mask"].complain("`hash` needs the job's mask-key");
  }
  return job;
}

std::string describe_rules(const Extract& job) {
  std::string text;
  for (const TableId& id : job.rules | std::views::keys) text += id.to_string() + job.rules_fingerprint(id);
  return text;
}

class ExtractJob : public Job {
 public:
  ExtractJob(const Extract& job, const JobContext& context)
      : Job(Policy::of(job, describe_rules(job))), job_(job), limits_(context.overrides.limits_for(job)) {
    job_.jobs_writing = context.jobs_writing;
  }

  void start(Run& run) override {
    auto& tables =
        run.own<ExtractedTables>(run.own<Extractor>(job_, run.observer, limits_, run.options.once), run);
    run.own<Reconciler>(run, tables, run.observer,
                        Reconciler::Settings{.poll_ms = job_.poll_ms,
                                             .retention = job_.retention,
                                             .watches_target = !job_.is_writable,
                                             .needs_tables = needs_tables(run.options)});
  }

  std::vector<CheckReport> check(const CheckOptions& options, Observer& observer) override {
    Extractor extractor(job_, observer, limits_, true);
    return check_extract(extractor, options);
  }

 private:
  Extract job_;
  const TransferLimits limits_;
};

JobTargets extract_targets(const std::any& settings) {
  JobTargets targets = target_side_of<Extract>(settings);
  targets.routes.front().protects = false;
  return targets;
}

}  // namespace
}  // namespace serac::extract

namespace serac {

const JobKind& extract_kind() {
  static const JobKind kind{.section = {.name = "extracts",
                                        .fields = default_fields(extract::extract_fields),
                                        .read = extract::read_extract},
                            .open = open_as<extract::ExtractJob, extract::Extract>,
                            .targets = extract::extract_targets,
                            .has_preview = true,
                            .takes_transfer_limits = true};
  return kind;
}

}  // namespace serac
