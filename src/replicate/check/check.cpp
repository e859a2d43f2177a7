#include "replicate/check/check.h"

#include <algorithm>
#include <ranges>

#include "base/error.h"
#include "replicate/attempt.h"
#include "replicate/check/compare_metadata.h"
#include "replicate/check/file_check.h"
#include "replicate/displace.h"
#include "replicate/operation.h"
#include "replicate/retention.h"
#include "replicate/translate.h"

namespace serac {
namespace {

constexpr int kMostAttempts = 4;
// Mending a list can show a damaged manifest, and mending that a damaged file.
constexpr int kMostRepairRounds = 4;

struct Outcome {
  CheckReport report;
  Damage damage;
  bool can_repair = true;
};

void compare(const Route& route, const TablePair& pair, const CatalogEntry& replica, Depth depth,
             Findings& findings, Outcome& outcome) {
  const Json wanted = wanted_metadata(pair.source, route.settings.snapshots);
  const Standing standing(route, pair);
  if (!standing.same_table) {
    findings.add(replica.metadata_location, cat("the target holds another table, with UUID {} and not {}",
                                                uuid_of(replica.metadata), uuid_of(wanted)));
    return;
  }
  const Placement placement = place_replica(route, pair, standing);
  Json expected = translate_metadata(wanted, Inventory(placement));
  // That a kept snapshot's time has run out is no fault of the replica.
  if (route.settings.retention.retain_ms > 0 && standing.kind == Standing::Kind::kFollowing &&
      !replica.is_view()) {
    keep_expired_snapshots(expected, replica.metadata, now_ms());
  }
  const MetadataDifferences differences =
      compare_metadata(expected, replica.metadata, route.target.abilities().builds_metadata);
  for (const std::string& reason : differences.contradictions)
    findings.add(replica.metadata_location, reason);
  if (!differences.changes.empty()) {
    // The record says only why they differ, and only while its digest holds.
    if (standing.kind == Standing::Kind::kFollowing && standing.record) {
      outcome.report.commits_behind = commits_since(*standing.record, pair.source);
    }
    if (outcome.report.commits_behind == 0) {
      if (!standing.objection.empty()) findings.add(replica.metadata_location, standing.objection);
      for (const std::string& reason : differences.changes) findings.add(replica.metadata_location, reason);
    }
  }
  const auto hint = route.target.find_stale_hint(pair.names.target, replica);
  if (hint && standing.record) findings.add(*hint, "it does not name the current metadata file");
  if (depth == Depth::kMetadata || replica.is_view()) return;

  const Storage source = route.source.storage().with_defaults(pair.source.storage_properties);
  const Storage target = route.target.storage().with_defaults(replica.storage_properties);
  outcome.report.files_checked =
      FileCheck(source, target, placement, route.resources, depth == Depth::kBytes, findings)
          .run(TableMetadata(pair.source.metadata), TableMetadata(replica.metadata));
}

Outcome check_once(const Route& route, const TableNames& names, Depth depth) {
  Outcome outcome{.report = {.table = names.source.to_string()}};
  Findings findings;
  std::optional<CatalogEntry> replica;
  try {
    replica = route.target.load(names.target);
    if (replica && !replica->is_view())
      while_reading(replica->metadata_location, [&] { return TableMetadata(replica->metadata); });
  } catch (const Error& error) {
    if (error.fault() != Fault::kNotFound && error.fault() != Fault::kDamaged) throw;
    replica.reset();
    findings.add_damaged(route.target.metadata_location(names.target).value_or(""), std::nullopt,
                         error.fault() == Fault::kNotFound ? "it is missing" : error.what());
  }
  if (replica && !route.source.metadata_location(names.source) && !names.source.space.empty()) {
    findings.add(replica->metadata_location, "the table is in the target alone");
    outcome.can_repair = false;
  } else if (const TablePair pair{names, load_existing(route.source, names.source), replica}; replica) {
    compare(route, pair, *replica, depth, findings, outcome);
  } else if (pair.source.is_view() && !route.target.abilities().views) {
    outcome.report.status = CheckStatus::kSkipped;
    outcome.report.error = "it is a view, and the target catalog takes no views";
    return outcome;
  } else if (findings.problems().empty()) {
    findings.add(names.target.to_string(), "the table is missing from the target");
  }

  CheckReport& report = outcome.report;
  if (replica) report.metadata_location = replica->metadata_location;
  report.problems = findings.problems();
  report.status = report.commits_behind > 0 ? CheckStatus::kBehind : CheckStatus::kConsistent;
  if (!report.problems.empty()) report.status = CheckStatus::kInconsistent;
  outcome.damage = findings.damage();
  return outcome;
}

// Starts again if the source's expiry took a file away under it.
Outcome check_steadily(const Route& route, const TableNames& names, Depth depth) {
  for (int attempts = 1;; ++attempts) {
    const std::optional<std::string> before = route.source.metadata_location(names.source);
    try {
      return check_once(route, names, depth);
    } catch (const Error& error) {
      if (error.fault() != Fault::kNotFound || attempts == kMostAttempts ||
          route.source.metadata_location(names.source) == before) {
        throw;
      }
    }
  }
}

CheckReport check_and_repair(const Route& route, const TableNames& names, const CheckOptions& options) {
  Outcome outcome = check_steadily(route, names, options.depth);
  std::set<Problem> met;
  std::string failure;
  for (int round = 0; options.repair && round < kMostRepairRounds && failure.empty() && outcome.can_repair;
       ++round) {
    const std::size_t known = met.size();
    met.insert_range(outcome.report.problems);
    if (met.size() == known) break;
    failure =
        replicate_table(route, names, {.overwrite = options.overwrite, .repair = &outcome.damage}).error;
    outcome = check_steadily(route, names, options.depth);
  }
  CheckReport report = std::move(outcome.report);
  if (!failure.empty()) report.error = "cannot repair it: " + failure;
  std::ranges::set_difference(met, report.problems, std::back_inserter(report.repaired));
  return report;
}

// A catalog that cannot rename keeps the replica of a renamed table under the old name too.
void excuse_if_renamed(const Route& route, const TableId& id, const std::set<TableId>& in_source,
                       CheckReport& report) {
  const CatalogEntry replica = load_existing(route.target, id);
  if (!is_untouched_replica(replica, route.source)) return;
  for (const TableId& other : in_source) {
    const std::optional<CatalogEntry> twin = route.target.load(other);
    if (!twin || uuid_of(twin->metadata) != uuid_of(replica.metadata)) continue;
    report = {
        .table = report.table,
        .status = CheckStatus::kSkipped,
        .error = cat("the source has renamed it to {}, which has a replica of its own", other.to_string())};
    return;
  }
}

}  // namespace

CheckReport check_table(const Route& route, const TableNames& names, const CheckOptions& options) {
  CheckReport report{.table = names.source.to_string()};
  if (const auto failure = failure_of([&] { report = check_and_repair(route, names, options); }))
    report.error = *failure;
  return report;
}

std::vector<CheckReport> check_tables(const Route& route, const Selection& selection,
                                      const CheckOptions& options) {
  std::map<TableId, ObjectKind> found;
  for (const Selected& table : selection.list(route.source, route.observer))
    found.emplace(table.id, table.kind);
  const auto in_source = found | std::views::keys | std::ranges::to<std::set>();
  for (const Selected& table : selection.neighbours(route.target)) {
    if (table.kind != ObjectKind::kOther && selection.covers(table.id) && !is_displaced_name(table.id.name)) {
      found.emplace(table.id, table.kind);
    }
  }
  const std::vector<std::pair<TableId, ObjectKind>> tables(found.begin(), found.end());
  std::vector<CheckReport> reports(tables.size());
  const auto check = [&](std::size_t index) {
    const TableId& id = tables[index].first;
    reports[index] = tables[index].second == ObjectKind::kOther
                         ? CheckReport{.table = id.to_string(),
                                       .status = CheckStatus::kSkipped,
                                       .error = "it is not an Iceberg table"}
                         : check_table(route, {id, id}, options);
    if (!in_source.contains(id)) failure_of([&] { excuse_if_renamed(route, id, in_source, reports[index]); });
    route.observer.checked(reports[index]);
  };
  route.resources.pool().for_each(tables.size(), check, kTablesAtOnce);
  return reports;
}

}  // namespace serac
