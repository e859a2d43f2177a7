#include "replicate/check/check.h"

#include <algorithm>
#include <atomic>
#include <ranges>

#include "base/error.h"
#include "replicate/attempt.h"
#include "replicate/check/compare_metadata.h"
#include "replicate/check/file_check.h"
#include "replicate/check/last_checks.h"
#include "replicate/check/repair_source.h"
#include "replicate/displace.h"
#include "replicate/operation.h"
#include "replicate/retention.h"
#include "replicate/translate.h"

namespace serac {
namespace {

constexpr int kMaxCheckAttempts = 4;
// Repairing a list can show a damaged manifest, and repairing that a damaged file, on either side.
constexpr int kMaxRepairRounds = 8;

struct Outcome {
  CheckReport report;
  Damage damage;
  std::vector<BadFile> damage_of_source;
  bool can_repair = true;
  std::optional<CatalogEntry> replica;
};

void compare(const Route& route, const TablePair& pair, const CatalogEntry& replica,
             const CheckOptions& options, Findings& findings, Outcome& outcome) {
  const Depth depth = options.depth;
  Json wanted = wanted_metadata(pair.source, route.settings.snapshots);
  const ReplicaState state(route, pair);
  if (!state.same_table) {
    findings.add(replica.metadata_location, format("the target holds another table, with UUID {} and not {}",
                                                   uuid_of(replica.metadata), uuid_of(wanted)));
    if (!state.objection.empty()) outcome.report.set_failure({Cause::kTargetDiverged, state.objection});
    return;
  }
  const Placement placement = place_replica(route, pair, state);
  outcome.report.warnings = drop_lost_statistics(wanted, route, pair, placement.paths);
  Json expected = translate_metadata(wanted, Inventory(placement));
  route.target.conform(expected, &replica);
  // That a kept snapshot's time has run out is no fault of the replica.
  const std::int64_t recorded_ms = state.record ? state.record->retention.retain_ms : 0;
  if (std::max(route.settings.retention.retain_ms, recorded_ms) > 0 &&
      state.kind == ReplicaState::Kind::kFollowing && !replica.is_view()) {
    keep_expired_snapshots(expected, replica.metadata, now_ms());
  }
  const MetadataDifferences differences =
      compare_metadata(expected, replica.metadata, route.target.abilities().builds_metadata);
  for (const std::string& reason : differences.contradictions)
    findings.add(replica.metadata_location, reason);
  if (!differences.changes.empty()) {
    // The record says only why they differ, and only while its digest holds.
    if (state.kind == ReplicaState::Kind::kFollowing && state.record) {
      outcome.report.commits_behind = commits_since(*state.record, pair.source);
    }
    if (outcome.report.commits_behind == 0) {
      if (!state.objection.empty()) {
        findings.add(replica.metadata_location, state.objection);
        outcome.report.set_failure({Cause::kTargetDiverged, state.objection});
      }
      for (const std::string& reason : differences.changes) findings.add(replica.metadata_location, reason);
    }
  }
  const auto hint = route.target.find_stale_hint(pair.names.target, replica);
  if (hint && state.record) findings.add(*hint, "it does not name the current metadata file");
  if (depth == Depth::kMetadata || replica.is_view()) return;

  const Storage source = route.source.storage().with(pair.source.vended);
  Storage target = route.target.storage().with(replica.vended);
  ChecksumWriter learned(target, placement.location);
  // A check may have no right to write.
  std::atomic<bool> can_write = true;
  const auto learn = [&](const std::string& path, const FileChecksum& checksum) {
    if (state.kind == ReplicaState::Kind::kFollowing && can_write)
      can_write = best_effort("keep checksums", [&] { learned.add(path, checksum); });
  };
  outcome.report.files_checked =
      FileCheck(source, target, placement, route.resources, depth == Depth::kBytes, findings, learn)
          .run(TableMetadata(pair.source.metadata), TableMetadata(replica.metadata));
  // What the replica has not copied yet is the source's alone to show.
  if (options.repair_source) {
    for (BadFile& file : inspect_table(source, pair.source.metadata, route.resources, {}).problems)
      findings.add_of_source(std::move(file));
  }
  if (!best_effort("keep checksums", [&] { learned.save(); }) || !can_write)
    outcome.report.warnings.emplace_back(
        "some of its files have no checksum, and the target did not take them");
}

void scrub(const Route& route, const CatalogEntry& replica, Depth depth, Findings& findings,
           CheckReport& report) {
  if (replica.is_view()) return;
  const Inspection found = inspect_table(route.target.storage().with(replica.vended), replica.metadata,
                                         route.resources, {.depth = depth, .trusts_checksums = true});
  for (const BadFile& file : found.problems) findings.add(file.path, file.reason);
  report.files_checked = found.files_checked;
  report.warnings = found.warnings;
}

Outcome check_once(const Route& route, const TableNames& names, const CheckOptions& options) {
  const Depth depth = options.depth;
  Outcome outcome{.report = {.table = names.source.to_string()}};
  Findings findings;
  std::optional<CatalogEntry> replica;
  try {
    replica = route.target.load(names.target);
    if (replica && !replica->is_view())
      while_reading(replica->metadata_location, [&] { return TableMetadata(replica->metadata); });
  } catch (const Error& error) {
    if (!is_loss(error.fault())) throw;
    replica.reset();
    findings.add_damaged(route.target.metadata_location(names.target).value_or(""), std::nullopt,
                         error.fault() == Fault::kNotFound ? "it is missing" : error.what());
  }
  if (options.scrub) {
    if (replica) scrub(route, *replica, depth, findings, outcome.report);
  } else if (replica && !route.source.metadata_location(names.source) && !names.source.space.empty()) {
    findings.add(replica->metadata_location, "the table is in the target alone");
    outcome.can_repair = false;
    outcome.report.is_left_over = is_untouched_replica(*replica, route.source);
  } else if (const TablePair pair{names, load_existing(route.source, names.source), replica}; replica) {
    compare(route, pair, *replica, options, findings, outcome);
  } else if (pair.source.is_view() && !route.target.abilities().views) {
    outcome.report.status = CheckStatus::kSkipped;
    outcome.report.error = "it is a view, and the target catalog takes no views";
    return outcome;
  } else if (findings.problems().empty()) {
    findings.add(names.target.to_string(), "the table is missing from the target");
    outcome.report.is_absent = true;
  }

  CheckReport& report = outcome.report;
  if (replica) report.metadata_location = replica->metadata_location;
  report.problems = findings.problems();
  std::ranges::stable_partition(report.problems,
                                [&](const Problem& one) { return one.reason == report.error; });
  report.status = report.commits_behind > 0 ? CheckStatus::kBehind : CheckStatus::kConsistent;
  if (!report.problems.empty()) report.status = CheckStatus::kInconsistent;
  outcome.damage = findings.damage(options.overwrite);
  outcome.damage_of_source = findings.damage_of_source();
  outcome.replica = std::move(replica);
  return outcome;
}

// Starts again if the source's expiry took a file away under it.
Outcome check_steadily(const Route& route, const TableNames& names, const CheckOptions& options) {
  if (options.scrub) return check_once(route, names, options);
  for (int attempts = 1;; ++attempts) {
    const std::optional<std::string> before = route.source.metadata_location(names.source);
    const auto is_final = [&] {
      return attempts == kMaxCheckAttempts || route.source.metadata_location(names.source) == before;
    };
    try {
      Outcome outcome = check_once(route, names, options);
      if (outcome.damage_of_source.empty() || is_final()) return outcome;
    } catch (const Error& error) {
      if (error.fault() != Fault::kNotFound || is_final()) throw;
    }
  }
}

// Why a repair leaves these problems, if it does.
std::optional<Error> obstacle_in(const std::vector<Problem>& problems, const CheckOptions& options) {
  if (std::ranges::contains(problems, DamagedSide::kSource, &Problem::side)) {
    return Error(Cause::kSourceDamaged,
                 options.repair_source
                     ? "the source is damaged, and the replica cannot give it all that it lacks; restore the "
                       "table, or salvage it with fsck"
                     : "the source is damaged; verify --repair-source repairs it from the replica");
  }
  if (!std::ranges::contains(problems, DamagedSide::kUnknown, &Problem::side)) return std::nullopt;
  return Error(Cause::kSideUnknown,
               "either side may be the damaged one; fsck --depth bytes may tell, and --repair --overwrite "
               "takes the source to be right");
}

Outcome check_and_repair(const Route& route, const TableNames& names, const CheckOptions& options) {
  Outcome outcome = check_steadily(route, names, options);
  std::set<Problem> met;
  std::optional<Error> failure;
  // Whether that side has a problem that no round has tried to repair.
  const auto has_new = [&](bool of_source) {
    const std::size_t known = met.size();
    for (const Problem& problem : outcome.report.problems) {
      if ((problem.side == DamagedSide::kSource) == of_source &&
          (problem.side != DamagedSide::kUnknown || options.overwrite))
        met.insert(problem);
    }
    return met.size() > known;
  };
  for (int round = 0; round < kMaxRepairRounds && !failure; ++round) {
    if (options.repair_source && has_new(true)) {
      repair_from_replica(route, names, load_existing(route.source, names.source), outcome.damage_of_source,
                          false);
    } else if (options.repair && outcome.can_repair && has_new(false)) {
      const TableReport done =
          replicate_table(route, names, {.overwrite = options.overwrite, .repair = &outcome.damage});
      failure = done.failure();
      if (done.status == TableStatus::kReplicated || done.files_copied > 0) route.observer.repaired(done);
    } else {
      break;
    }
    outcome = check_steadily(route, names, options);
  }
  CheckReport& report = outcome.report;
  if (const auto obstacle = obstacle_in(report.problems, options)) report.set_failure(*obstacle);
  if (failure && !report.error_kind.is(Cause::kSourceDamaged))
    report.set_failure(failure->within("cannot repair it"));
  std::ranges::copy_if(met, std::back_inserter(report.repaired), [&](const Problem& problem) {
    return !std::ranges::contains(report.problems, problem.path, &Problem::path);
  });
  return outcome;
}

Outcome try_check(const Route& route, const TableNames& names, const CheckOptions& options) {
  Outcome outcome{.report = {.table = names.source.to_string()}};
  if (const auto failure = failure_of([&] { outcome = check_and_repair(route, names, options); }))
    outcome.report.set_failure(*failure);
  return outcome;
}

CheckReport of_other_kind(const TableId& id) {
  return {.table = id.to_string(), .status = CheckStatus::kSkipped, .error = "it is not an Iceberg table"};
}

// A catalog that cannot rename keeps the replica of a renamed table under the old name too.
void excuse_if_renamed(const Route& route, const TableId& id, const std::set<TableId>& in_source,
                       CheckReport& report) {
  const Renaming& renaming = route.settings.renaming;
  const CatalogEntry replica = load_existing(route.target, renaming.target_of(id));
  if (!is_untouched_replica(replica, route.source)) return;
  for (const TableId& other : in_source) {
    const std::optional<CatalogEntry> twin = route.target.load(renaming.target_of(other));
    if (!twin || uuid_of(twin->metadata) != uuid_of(replica.metadata)) continue;
    report = {.table = report.table,
              .status = CheckStatus::kSkipped,
              .error = format("the source has renamed it to {}, which has a replica of its own",
                              other.to_string())};
    return;
  }
}

}  // namespace

CheckReport check_table(const Route& route, const TableNames& names, const CheckOptions& options) {
  return try_check(route, names, options).report;
}

CheckReport check_and_record(const Route& route, const TableNames& names, const CheckOptions& options) {
  Outcome outcome = try_check(route, names, options);
  if (outcome.replica && !outcome.report.is_left_over && ReplicaRecord::read(outcome.replica->metadata))
    best_effort("keep a check's result",
                [&] { record_check(route.target, *outcome.replica, options, outcome.report); });
  return std::move(outcome.report);
}

std::vector<CheckReport> check_tables(const Route& route, const Selection& selection,
                                      const CheckOptions& options) {
  std::map<TableId, ObjectKind> found;
  for (const Selected& table :
       options.scrub ? std::vector<Selected>{} : selection.list(route.source, route.observer))
    found.emplace(table.id, table.kind);
  const auto in_source = found | std::views::keys | std::ranges::to<std::set>();
  for (const Selected& table : selection.left_in_target(route.target, in_source))
    found.emplace(selection.sources_of(table.id).back(), table.kind);
  if (found.empty()) fail(Cause::kNoTables, "the job's scopes match no table, so there is nothing to check");
  const std::vector<std::pair<TableId, ObjectKind>> tables(found.begin(), found.end());
  std::vector<CheckReport> reports(tables.size());
  const auto check = [&](std::size_t index) {
    const TableId& id = tables[index].first;
    reports[index] = tables[index].second == ObjectKind::kOther
                         ? of_other_kind(id)
                         : check_and_record(route, {id, selection.renaming.target_of(id)}, options);
    if (!is_acceptable(reports[index], JobMode::kContinuous)) {
      best_effort("ask what a table is", [&] {
        if (in_source.contains(id) ? route.source.holds_other_kind(id)
                                   : route.target.holds_other_kind(selection.renaming.target_of(id)))
          reports[index] = of_other_kind(id);
      });
    }
    if (!in_source.contains(id) && !options.scrub)
      best_effort("look for a renamed table",
                  [&] { excuse_if_renamed(route, id, in_source, reports[index]); });
    route.observer.checked(reports[index]);
  };
  route.resources.pool().for_each(tables.size(), check, kTablesAtOnce);
  return reports;
}

}  // namespace serac
