#include "replicate/attempt.h"

#include "base/error.h"
#include "iceberg/metadata_edits.h"
#include "replicate/commit.h"
#include "replicate/displace.h"
#include "replicate/file_copier.h"
#include "replicate/history_writer.h"
#include "replicate/locks.h"
#include "replicate/retention.h"
#include "replicate/translate.h"
#include "storage/local/link_fence.h"
#include "storage/path.h"
#include "table/clean_up.h"
#include "table/namespaces.h"
#include "table/snapshot_spans.h"
#include "transfer/estimate.h"

namespace serac {
namespace {

class Attempt {
 public:
  Attempt(const Route& route, const TablePair& pair, const OperationOptions& options, TableReport& report)
      : route_(route),
        pair_(pair),
        options_(options),
        report_(report),
        wanted_(wanted_metadata(pair.source, route.settings.snapshots)),
        source_digest_(state_digest(pair.source.metadata)),
        state_(permitted_state()),
        retention_(follows() && state_.record
                       ? retention_in_force(route.settings.retention, route.settings.writer.job,
                                            *state_.record, options.confirm_deletions)
                       : route.settings.retention),
        placement_(place()),
        inventory_(placement_),
        target_storage_(route.target.storage().with(pair.target ? pair.target->vended : Vended{})),
        locked_until_ms_(lock_end_after_commit(route.settings, state_)) {}

  void run() {
    report_.warnings = prospect_ ? prospect_->warnings : Strings{};
    warn_of_longer_retention();
    if (pair_.target && state_.kind == ReplicaState::Kind::kFollowing && options_.repair == nullptr &&
        state_.record && state_.record->is_current(record()) && !has_outlived_snapshots()) {
      if (!options_.dry_run) route_.target.refresh_hint(pair_.names.target, *pair_.target);
      report_.status = TableStatus::kUnchanged;
      report_.metadata_location = pair_.target->metadata_location;
      return;
    }
    report_.warnings.append_range(drop_lost_statistics(wanted_, route_, pair_, placement_.paths));
    const Json draft = replica_metadata(true);
    const std::string metadata_folder = draft["properties"]["write.metadata.path"].text();
    LinkFence(placement_.paths.roots())
        .check(metadata_folder.empty() ? join_path(placement_.location, "metadata") : metadata_folder);
    report_.warnings.append_range(warnings_about_properties(draft, placement_.paths));
    route_.target.check_commit(pair_.names.target, state_.same_table ? base() : nullptr, draft);
    report_.type = state_.displaces_target() ? OperationType::kReplace : OperationType::kCommit;
    if (state_.kind == ReplicaState::Kind::kAbsent) report_.type = OperationType::kCreate;
    if (renews_locks() && !options_.dry_run && options_.repair == nullptr) {
      // What commits have removed is locked for long enough, unless the locks are new or have grown.
      const bool and_past = !state_.record || state_.record->locked_until_ms < now_ms() + retention_.grace_ms;
      report_.warnings.append_range(
          renew_locks(target_storage_, base()->metadata, and_past, route_.resources.pool()));
    }
    if (!pair_.source.is_view()) copy_files();
    if (!options_.dry_run) {
      marker_ ? marker_->commit([&] { commit(); }) : commit();
    } else if (pair_.target && state_.displaces_target()) {
      report_.warnings.push_back(format("the {}'s table would be kept as {}", side(),
                                        displaced_name(pair_.names.target, *pair_.target).to_string()));
      if (state_.same_table) report_.warnings.emplace_back("keeping it takes a copy of all its files");
    }
    report_.status = TableStatus::kReplicated;
  }

  bool may_have_notes() const { return !follows() || !marker_ || marker_->has_found_notes() || has_noted_; }

 private:
  const CatalogEntry* base() const { return pair_.target ? &*pair_.target : nullptr; }

  const char* side() const { return options_.restore != nullptr ? "source" : "target"; }

  bool follows() const { return state_.kind == ReplicaState::Kind::kFollowing && !pair_.source.is_view(); }

  bool renews_locks() const {
    return state_.same_table && locked_until_ms_ > (state_.record ? state_.record->locked_until_ms : 0);
  }

  bool has_outlived_snapshots() const {
    return follows() && has_snapshots_past_retention(wanted_, base()->metadata, retention_.retain_ms);
  }

  void warn_of_longer_retention() {
    const Retention& wanted = route_.settings.retention;
    for (const auto& [key, kept_ms, wanted_ms] :
         {std::tuple("retain", retention_.retain_ms, wanted.retain_ms),
          std::tuple("clean-up.grace", retention_.grace_ms, wanted.grace_ms)}) {
      if (kept_ms == wanted_ms) continue;
      report_.deletion_held = true;
      report_.warnings.push_back(
          format("the replica keeps the {} of {} that it records, which is longer than this job's; give the "
                 "job as much, or shorten it with --confirm-deletions",
                 key, format_duration(static_cast<double>(kept_ms) / 1000)));
    }
  }

  ReplicaState permitted_state() const {
    ReplicaState state(route_, pair_);
    route_.settings.writer.refuse_overlap(route_.source, route_.target, pair_.names.target,
                                          state.record ? state.record->job : "", options_.dry_run);
    refuse_folded_twin(state);
    if (options_.restore != nullptr) state.yield_to(*options_.restore);
    if (options_.reset && state.displaces_target()) state.give_up_on_files();
    if (state.kind == ReplicaState::Kind::kAhead && !options_.overwrite) {
      fail(Cause::kTargetDiverged,
           "{}. Nothing was changed; --overwrite replaces it, and keeps it under a dated name",
           state.objection);
    }
    const Catalog::Abilities can = route_.target.abilities();
    if (!state.displaces_target() || !can.builds_metadata) return state;
    // Where the server places tables, a copy cannot be put beside one.
    if (state.same_table &&
        (route_.settings.target_warehouse.empty() || (state.record && state.record->is_placed_by_catalog)))
      state.disown(state.objection);
    if (!state.same_table && !can.rename)
      fail(Fault::kRefused, "this catalog cannot rename {}, so that has to be dropped first",
           pair_.names.target.to_string());
    return state;
  }

  // A server is asked first whether it will take a new table, and where.
  Placement place() {
    const TableId& id = pair_.names.target;
    if (state_.same_table || pair_.source.is_view() || !route_.target.abilities().builds_metadata)
      return place_replica(route_, pair_, state_);
    const bool has_own = can_place(route_, pair_, state_);
    CatalogsWord word{.is_awaited = true, .folder = has_own ? "" : "/the-catalogs-folder"};
    if (options_.dry_run) return place_replica(route_, pair_, state_, word);
    Json draft = wanted_;
    ReplicaRecord{.snapshots = route_.settings.snapshots}.write(draft);
    route_.target.check_commit(id, nullptr, draft);
    std::string asked = has_own ? place_replica(route_, pair_, state_, word).location : "";
    create_missing_namespaces(route_.source, route_.target, id.space, pair_.names.source.space);
    const auto ask = [&] {
      draft.set("location", asked);
      const Prospect& prospect = prospect_.emplace(route_.target.prepare_table(id, draft));
      word = {.vended = prospect.vended, .folder = prospect.location == asked ? "" : prospect.location};
      return prospect;
    };
    Prospect prospect = ask();
    // Only with what the server gives can the folder be seen to be another table's.
    Placement placement = place_replica(route_, pair_, state_, word);
    if (placement.location != prospect.location) {
      asked = placement.location;
      prospect = ask();
      if (!word.folder.empty()) placement = place_replica(route_, pair_, state_, word);
    }
    for (const std::string& warning : prospect.warnings)
      route_.observer.noted(format("{}: {}", report_.table, warning));
    return placement;
  }

  // Both are refused, since each would take the other's place.
  void refuse_folded_twin(const ReplicaState& state) const {
    const TableId& id = pair_.names.target;
    const TableId stored = route_.target.stored_name(id);
    if (route_.settings.two_way && stored != id)
      fail(Fault::kRefused,
           "the secondary would call it {}, and a group's tables have one name at both sites",
           stored.to_string());
    const std::string other = state.record ? state.record->source_table : "";
    if (state.same_table || other == pair_.names.source.to_string() ||
        to_lower(other) != to_lower(pair_.names.source.to_string()) ||
        !route_.source.metadata_location(TableId::parse(other)))
      return;
    fail(Cause::kOverlap,
         "the target spells both it and {} as {}; give the job a rename rule for one of them", other,
         stored.to_string());
  }

  Reuse reuse() const {
    if (state_.kind == ReplicaState::Kind::kOriginal || !state_.record) return Reuse::kAfterScan;
    if (state_.record->settings != placement_.settings) return Reuse::kCopies;
    const bool as_left = state_.kind == ReplicaState::Kind::kFollowing && !state_.record->own_spellings;
    return as_left ? Reuse::kAll : Reuse::kAfterScan;
  }

  std::int64_t named_ms() const {
    if (state_.kind != ReplicaState::Kind::kFollowing || !state_.record) return 0;
    const bool is_renamed = state_.record->source_table != pair_.names.source.to_string() &&
                            state_.record->source_catalog == catalog_fingerprint(route_.source);
    return is_renamed ? pair_.loaded.time_ms() : state_.record->named_ms;
  }

  ReplicaRecord record() const {
    const Json& source = pair_.source.metadata;
    return {.source_catalog = catalog_fingerprint(route_.source),
            .source_table = pair_.names.source.to_string(),
            .source_metadata_location = pair_.source.metadata_location,
            .source_digest = source_digest_,
            .source_updated_ms = last_change_ms(source),
            .source_sequence_number = source.optional_integer("last-sequence-number").value_or(0),
            .snapshots = route_.settings.snapshots,
            .settings = placement_.settings,
            .placement = placement_.choice,
            .owner = owner_fingerprint(route_.target, pair_.names.target),
            .files_folder = placement_.files_folder,
            .own_spellings = inventory_.has_own_spellings(),
            .is_placed_by_catalog = placement_.is_catalogs,
            .has_single_slashes = placement_.has_single_slashes,
            .retention = retention_,
            .job = route_.settings.writer.job.empty() && follows() && state_.record
                       ? state_.record->job
                       : route_.settings.writer.job,
            .history = state_.record && options_.restore == nullptr ? state_.record->history : HistoryLink{},
            .locked_until_ms = locked_until_ms_,
            .restored_ms = options_.restore != nullptr ? now_ms() : 0,
            .named_ms = named_ms()};
  }

  Json replica_metadata(bool is_draft = false) const {
    Json metadata = translate_metadata(wanted_, inventory_);
    if (follows()) keep_expired_snapshots(metadata, base()->metadata, retention_.retain_ms);
    route_.target.conform(metadata, state_.same_table && !state_.displaces_target() ? base() : nullptr);
    const ReplicaRecord made = record();
    // The state that a restore replaces lasts until this commit.
    if (options_.restore != nullptr && options_.restore->is_redated)
      make_newest(metadata, made.restored_ms - 1);
    made.write(metadata, is_draft ? source_digest_ : state_digest(metadata));
    return metadata;
  }

  Plan plan(const TableMetadata& wanted, SourceFiles& source, RequestEstimate& estimate) {
    ThreadPool& pool = route_.resources.pool();
    std::optional<TableMetadata> present;
    std::optional<Survey> survey;
    // Neither a repair nor a restore trusts a file for being named in a manifest.
    if (pair_.target && state_.same_table && options_.repair == nullptr && options_.restore == nullptr) {
      survey.emplace(present.emplace(pair_.target->metadata), target_storage_, reuse(), inventory_, pool);
    }
    const auto inspect = [&](const MissingFile& file) {
      const std::string path = placement_.paths.readable(file.path);
      const std::optional<FileInfo> found = source.storage().stat(path);
      if (!found) fail(Fault::kNotFound, "{} does not exist", path);
      check_size({.from = path, .size = file.size, .accept_other_size = route_.settings.fix_sizes},
                 found->size);
      const std::string to = inventory_.path_of_copy(file.path);
      if (file.delete_format) return estimate.add_translations(path, to, 1);
      if (state_.restore_in_place == nullptr || !target_storage_.stat(to))
        return estimate.add_copy(path, to, file.size);
      ++files_in_place_;
      bytes_in_place_ += file.size;
    };
    PlanInputs inputs{wanted, source, inventory_, survey ? &*survey : nullptr, pool};
    if (options_.dry_run) inputs.inspect = inspect;
    return make_plan(inputs);
  }

  void copy_files() {
    const TableMetadata wanted(wanted_);
    const Storage source_storage = route_.source.storage().with(pair_.source.vended);
    SourceFiles source(source_storage, placement_.paths);
    RequestEstimate estimate(source_storage, target_storage_);
    const Plan planned = plan(wanted, source, estimate);
    report_.warnings.append_range(planned.warnings);
    if (options_.dry_run) {
      report_.files_copied = planned.files - files_in_place_;
      report_.bytes_copied = planned.bytes - bytes_in_place_;
      estimate.add_translations(wanted.location, placement_.location,
                                planned.manifests.size() + planned.snapshots.size());
      estimate.add_commit(wanted.location, placement_.location);
      report_.requests = {estimate.reads, estimate.writes};
      return;
    }
    route_.observer.planned(report_.table, planned.files, planned.bytes);
    if (!state_.same_table) {
      create_missing_namespaces(route_.source, route_.target, pair_.names.target.space,
                                pair_.names.source.space);
      target_storage_ = route_.target.storage().with(prospect_ ? prospect_->vended : Vended{});
    }
    FileCopier copier(route_, source, target_storage_, marker_.emplace(target_storage_, placement_.location),
                      inventory_, options_, wanted.location, report_);
    copier.copy_all(planned);
  }

  static bool repaired_in_place(Json metadata, const CatalogEntry& present) {
    metadata.set("metadata-log", present.metadata["metadata-log"]);
    return metadata == present.metadata;
  }

  void commit() {
    Json metadata = replica_metadata();
    const CatalogEntry* replaced = base();
    if (state_.displaces_target()) {
      const Displaced displaced = displace_target(route_, pair_, state_);
      report_.warnings.push_back(
          format("the table that the {} had is kept as {}", side(), displaced.kept_as));
      if (displaced.name_is_free) replaced = nullptr;
    } else if (replaced == nullptr && pair_.source.is_view()) {
      create_missing_namespaces(route_.source, route_.target, pair_.names.target.space,
                                pair_.names.source.space);
    }
    if (options_.repair != nullptr && replaced != nullptr && repaired_in_place(metadata, *replaced)) {
      route_.target.refresh_hint(pair_.names.target, *replaced);
      report_.metadata_location = replaced->metadata_location;
      return;
    }
    std::optional<HistoryWriter> history;
    if (options_.restore == nullptr) {
      history.emplace(route_, pair_, state_, target_storage_);
      if (!write_beside_table(
              route_, [&] { history->add(metadata, options_.repair != nullptr || renews_locks()); }) &&
          !std::ranges::contains(report_.warnings, kNothingBesideTable))
        report_.warnings.emplace_back(kNothingBesideTable);
    }
    // Without this note, an earlier one could have the files of the replaced state deleted within its grace.
    const auto note = [&] { has_noted_ = note_unreachable(target_storage_, base()->metadata, metadata); };
    if (follows() && !write_beside_table(route_, note))
      report_.warnings.emplace_back(
          "the files of expired snapshots will not be cleaned up, since the target's store takes no notes");
    const std::optional<std::int64_t> rows = current_rows(metadata);
    report_.metadata_location =
        commit_replica(route_.target, pair_.names.target, replaced, std::move(metadata), report_.warnings);
    report_.rows = rows;
    if (!history) return;
    report_.loss = history->loss();
    best_effort("delete old metadata", [&] { history->delete_old_files(retention_.grace_ms); });
  }

  const Route& route_;
  const TablePair& pair_;
  const OperationOptions& options_;
  TableReport& report_;
  Json wanted_;
  const std::string source_digest_;
  const ReplicaState state_;
  const Retention retention_;
  std::optional<Prospect> prospect_;
  const Placement placement_;
  Inventory inventory_;
  Storage target_storage_;
  const std::int64_t locked_until_ms_;
  std::optional<WriteMarker> marker_;
  bool has_noted_ = false;
  // What the dry run of a restore finds to be there already.
  std::atomic<std::uint64_t> files_in_place_ = 0;
  std::atomic<std::uint64_t> bytes_in_place_ = 0;
};

}  // namespace

Json wanted_metadata(const CatalogEntry& source, SnapshotChoice snapshots) {
  Json metadata = source.metadata;
  remove_catalog_properties(metadata, catalog_properties_of(metadata));
  remove_catalog_properties(metadata, {kCatalogProperties});
  if (source.is_view()) return metadata;
  while_reading(source.metadata_location, [&] { return TableMetadata(metadata); });
  if (snapshots == SnapshotChoice::kLatest) keep_only_current_snapshot(metadata);
  drop_stale_statistics(metadata);
  return metadata;
}

Strings drop_lost_statistics(Json& wanted, const Route& route, const TablePair& pair, const PathMap& paths) {
  std::set<std::string> copied;
  for (const std::string_view list : kStatisticsLists) {
    for (const Json& file : pair.target ? pair.target->metadata[list].items() : std::vector<Json>{})
      copied.emplace(file_name(file["statistics-path"].text()));
  }
  const Storage storage = route.source.storage().with(pair.source.vended);
  Strings warnings;
  for (const std::string_view list : kStatisticsLists) {
    if (wanted[list].items().empty()) continue;
    std::erase_if(wanted.edit(list).items(), [&](const Json& file) {
      const std::string& path = file.string("statistics-path");
      if (copied.contains(std::string(file_name(path))) || !paths.covers(path) ||
          storage.stat(paths.readable(path)))
        return false;
      warnings.push_back(format("the statistics file {} is missing, and the replica goes without it", path));
      return true;
    });
  }
  return warnings;
}

bool attempt_replication(const Route& route, const TablePair& pair, const OperationOptions& options,
                         TableReport& report) {
  Attempt attempt(route, pair, options, report);
  attempt.run();
  return attempt.may_have_notes();
}

}  // namespace serac
