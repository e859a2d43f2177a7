#include <algorithm>

#include "base/deadline.h"
#include "failover/relay.h"
#include "failover/shared_entry.h"
#include "failover/stranded.h"
#include "iceberg/metadata.h"
#include "replicate/check/check.h"
#include "replicate/displace.h"
#include "replicate/standing.h"
#include "table/claim.h"
#include "table/clean_up.h"
#include "table/namespaces.h"

namespace serac {
namespace {

// Taken before the claim that an operation takes itself, and held until the tally is up to date.
Claim claim_name(const Catalog& secondary, const TableId& id) {
  return wait_for_claim("relay " + owner_fingerprint(secondary, id));
}

}  // namespace

bool Relay::is_replicated_state(const TableId& id, const CatalogEntry& entry) const {
  return entry.metadata_location == tally_.of(id).secondary_location ||
         is_untouched_replica(entry, route_.source);
}

// With shared data, a purge at the primary deletes the very file that the secondary's entry names.
// Such an entry is dropped.
std::optional<CatalogEntry> Relay::load_secondary(const TableId& id) {
  try {
    return route_.target.load(id);
  } catch (const Error& error) {
    const std::string known = tally_.of(id).secondary_location;
    if (error.fault() != Fault::kNotFound || route_.settings.data != DataChoice::kShared ||
        route_.target.metadata_location(id) != known || route_.source.storage().stat(known))
      throw;
  }
  require_own_epoch();
  route_.target.drop(id);
  return std::nullopt;
}

// It is then a table that the primary has lost: another name's rename may fetch it, or it is dropped.
void Relay::park(const TableId& name) {
  const CatalogEntry entry = load_existing(route_.target, name);
  tally_.doubt(name, [&](TableProgress& table) {
    table.uuid = uuid_of(entry.metadata);
    table.secondary_location = entry.metadata_location;
    table.is_gone = true;
  });
}

bool Relay::follow_rename(const TableId& id, const std::string& uuid) {
  if (tally_.of(id).uuid == uuid || !tally_.other_name_of(uuid, id) || !route_.target.abilities().rename)
    return false;
  const auto one_at_a_time = lock_unless_stopped(renaming_);
  const std::optional<TableId> old_name = tally_.other_name_of(uuid, id);
  if (!old_name) return false;
  const Claim old_claim = claim_name(route_.target, *old_name);
  const Claim new_claim = claim_name(route_.target, id);
  const std::optional<CatalogEntry> original = route_.source.load(*old_name);
  const std::optional<CatalogEntry> replica = load_secondary(*old_name);
  require_own_epoch();
  if ((original && uuid_of(original->metadata) == uuid) || !replica || uuid_of(replica->metadata) != uuid ||
      !is_replicated_state(*old_name, *replica)) {
    return false;
  }
  if (const std::optional<CatalogEntry> occupant = load_secondary(id)) {
    if (uuid_of(occupant->metadata) == uuid || !is_replicated_state(id, *occupant)) return false;
    const TableId dated = free_displaced_name(route_.target, id, *occupant);
    route_.target.rename(id, dated);
    tally_.renamed(id, dated);
    park(dated);
  }
  create_missing_namespaces(route_.source, route_.target, id.space);
  route_.target.rename(*old_name, id);
  tally_.renamed(*old_name, id);
  return true;
}

TableReport Relay::replicate(TablePair pair, const OperationOptions& options) {
  const TableNames names = pair.names;
  if (route_.settings.data == DataChoice::kShared)
    return share_entry(route_, pair, tally_.of(names.target).secondary_location, options.overwrite);
  TableReport report = replicate_table(route_, names, options, pair);
  if (report.status != TableStatus::kFailed || !report.met_damage) return report;
  // A client that refreshed across a switch may have deleted files at the demoted site.
  if (check_table(route_, names, {.repair = true}).repaired.empty()) return report;
  return replicate_table(route_, names, options);
}

// For when the secondary's table is to be kept under a dated name, if need be.
TableReport Relay::replace(TablePair pair, OperationOptions options) {
  const TableId id = pair.names.target;
  if (!pair.target) return replicate(std::move(pair), options);
  const CatalogEntry present = *pair.target;
  const CatalogEntry successor = pair.source;
  const bool is_superseded =
      uuid_of(present.metadata) != uuid_of(successor.metadata) && is_replicated_state(id, present);
  const bool is_shared = route_.settings.data == DataChoice::kShared;
  const bool is_stranded =
      options.overwrite && !is_superseded &&
      (is_shared ? !is_earlier_state(present, successor, tally_.of(id).secondary_location)
                 : Standing(route_, pair).kind == Standing::Kind::kAhead);
  // No leave is given for a state that has not been looked at.
  options.overwrite = is_superseded || is_stranded;
  if (!options.overwrite) return replicate(std::move(pair), options);
  const TableId kept = free_displaced_name(route_.target, id, present);
  if (is_stranded) note_stranded(ledger_, record_, id, present, &successor, kept);
  TableReport report = replicate(std::move(pair), options);
  if (!route_.target.metadata_location(kept)) return report;
  // The first note is for a crash; it may have been tidied away while the copy was being made.
  if (is_stranded) note_stranded(ledger_, record_, id, present, &successor, kept);
  if (is_superseded && report.status != TableStatus::kFailed) {
    park(kept);
    report.warnings.clear();
  }
  return report;
}

TableReport Relay::carry(const TableId& id, const OperationOptions& options) {
  TableReport report{.table = id.to_string(), .start_ms = now_ms()};
  bool is_gone = false;
  const auto failure = failure_of([&] {
    ledger_.confirm_epoch_at(record_.secondary(), record_.epoch);
    std::optional<CatalogEntry> source = route_.source.load(id);
    const bool is_renamed = source && follow_rename(id, uuid_of(source->metadata));
    const Claim claim = claim_name(route_.target, id);
    const std::int64_t start_ms = now_ms();
    std::optional<CatalogEntry> target = load_secondary(id);
    if (source && route_.source.metadata_location(id) != source->metadata_location)
      source = route_.source.load(id);
    require_own_epoch();
    is_gone = !source;
    if (!source) return tally_.doubt(id, [](TableProgress& table) { table.is_gone = true; });
    TableProgress table{uuid_of(source->metadata), source->metadata_location};
    OperationOptions allowed = options.for_table(id);
    allowed.overwrite |= sets_aside();
    report = replace({{id, id}, std::move(*source), std::move(target), start_ms}, allowed);
    if (report.status == TableStatus::kSkipped)
      fail(Fault::kRefused, "{}; drop it, or exclude it from the group", report.error);
    if (report.status == TableStatus::kFailed) throw Error(Fault::kFailed, report.error);
    if (is_renamed) report.type = OperationType::kRename;
    table.secondary_location = report.metadata_location;
    tally_.carried(id, std::move(table), start_ms);
  });
  if (failure) {
    report.status = TableStatus::kFailed;
    report.error = *failure;
    tally_.doubt(id, [&](TableProgress& table) { table.error = *failure; });
  }
  if (is_gone) report.status = TableStatus::kUnchanged;
  if (!is_gone) route_.observer.finished(report);
  return report;
}

void Relay::expect_drop(const TableId& id) {
  tally_.doubt(id, [](TableProgress& table) { table.is_gone = true; });
  const std::scoped_lock lock(expecting_);
  expected_drops_.insert(id);
}

void Relay::set_aside(const TableId& id, const CatalogEntry& entry) {
  const TableId kept = free_displaced_name(route_.target, id, entry);
  note_stranded(ledger_, record_, id, entry, nullptr, kept);
  const bool is_shared = route_.settings.data == DataChoice::kShared;
  if (route_.target.abilities().rename && !is_shared) return route_.target.rename(id, kept);
  Route in_full = route_;
  in_full.settings.data = DataChoice::kCopy;
  copy_aside(in_full, id, entry, kept);
  route_.target.drop(id);
}

TableReport Relay::drop(const TableId& id, const OperationOptions& options, bool may_drop) {
  TableReport report{.table = id.to_string(),
                     .status = TableStatus::kUnchanged,
                     .type = OperationType::kDrop,
                     .start_ms = now_ms()};
  const auto failure = failure_of([&] {
    ledger_.confirm_epoch_at(record_.secondary(), record_.epoch);
    const Claim claim = claim_name(route_.target, id);
    const std::optional<CatalogEntry> entry = load_secondary(id);
    if (route_.source.metadata_location(id) && !is_displaced_name(id.name)) return;
    require_own_epoch();
    if (entry && is_replicated_state(id, *entry)) {
      if (!may_drop) return hold_drop(report);
      route_.target.drop(id);
    } else if (entry) {
      if (!sets_aside() && !options.for_table(id).overwrite)
        fail(Fault::kRefused,
             "the primary has dropped it, and someone else has committed to it in the secondary; --overwrite "
             "keeps it under a dated name");
      set_aside(id, *entry);
    }
    if (entry) report.status = TableStatus::kReplicated;
    tally_.forget(id);
    route_.observer.vanished(report.table, false);
    const std::scoped_lock lock(expecting_);
    expected_drops_.erase(id);
  });
  if (failure) report.status = TableStatus::kFailed;
  if (failure) report.error = *failure;
  if (!report.error.empty()) tally_.doubt(id, [&](TableProgress& table) { table.error = report.error; });
  return report;
}

std::vector<TableReport> Relay::drop_gone(const OperationOptions& options) {
  const auto one_at_a_time = lock_unless_stopped(dropping_);
  std::vector<TableId> gone = tally_.behind(true);
  if (gone.empty()) return {};
  // A table that seems gone may have a new name, and its replica must wait for that.
  look_at_primary();
  std::set<std::string> awaited;
  for (const TableId& id : tally_.behind(false)) {
    failure_of([&] {
      const std::string uuid = uuid_of(load_existing(route_.source, id).metadata);
      if (uuid != tally_.of(id).uuid) awaited.insert(uuid);
    });
  }
  std::erase_if(gone, [&](const TableId& id) {
    return !tally_.of(id).is_gone || awaited.contains(tally_.of(id).uuid);
  });
  const auto is_unexpected = [&](const TableId& id) {
    const std::scoped_lock lock(expecting_);
    return !expected_drops_.contains(id) && !is_displaced_name(id.name) &&
           !tally_.of(id).secondary_location.empty();
  };
  const bool is_held = !options.confirm_deletions &&
                       is_mass_drop(static_cast<std::size_t>(std::ranges::count_if(gone, is_unexpected)),
                                    tally_.count_present());
  std::vector<TableReport> reports;
  for (const TableId& id : gone) {
    const std::string error_before = tally_.of(id).error;
    TableReport report = drop(id, options, !is_held || !is_unexpected(id));
    if (report.status == TableStatus::kUnchanged) continue;
    if (report.error.empty() || report.error != error_before || report.deletion_held)
      route_.observer.finished(report);
    reports.push_back(std::move(report));
  }
  return reports;
}

}  // namespace serac
