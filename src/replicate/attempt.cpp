#include "replicate/attempt.h"

#include "base/error.h"
#include "iceberg/metadata_edits.h"
#include "replicate/carrier.h"
#include "replicate/commit.h"
#include "replicate/displace.h"
#include "replicate/retention.h"
#include "replicate/translate.h"
#include "storage/local/link_fence.h"
#include "storage/path.h"
#include "table/clean_up.h"
#include "table/namespaces.h"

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
        standing_(permitted_standing()),
        placement_(place_replica(route, pair, standing_)),
        inventory_(placement_),
        target_storage_(route.target.storage().with_defaults(pair.target ? pair.target->storage_properties
                                                                         : Properties{})) {}

  void run() {
    if (pair_.target && standing_.kind == Standing::Kind::kFollowing && options_.repair == nullptr &&
        standing_.record && standing_.record->is_current(record()) && !has_outlived_snapshots()) {
      if (!options_.dry_run) route_.target.refresh_hint(pair_.names.target, *pair_.target);
      report_.status = TableStatus::kUnchanged;
      report_.metadata_location = pair_.target->metadata_location;
      return;
    }
    const Json draft = replica_metadata();
    const std::string metadata_folder = draft["properties"]["write.metadata.path"].text();
    LinkFence(placement_.paths.roots())
        .check(metadata_folder.empty() ? join_path(placement_.location, "metadata") : metadata_folder);
    report_.warnings = warnings_about_properties(draft, placement_.paths);
    route_.target.check_commit(pair_.names.target, standing_.same_table ? base() : nullptr, draft);
    report_.type = standing_.displaces_target() ? OperationType::kReplace : OperationType::kCommit;
    if (standing_.kind == Standing::Kind::kAbsent) report_.type = OperationType::kCreate;
    if (!pair_.source.is_view()) carry_files(draft);
    if (!options_.dry_run) {
      commit();
    } else if (pair_.target && standing_.displaces_target()) {
      report_.warnings.push_back(cat("the target's table would be kept as {}",
                                     displaced_name(pair_.names.target, *pair_.target).to_string()));
    }
    report_.status = TableStatus::kReplicated;
  }

 private:
  const CatalogEntry* base() const { return pair_.target ? &*pair_.target : nullptr; }

  bool follows() const { return standing_.kind == Standing::Kind::kFollowing && !pair_.source.is_view(); }

  bool has_outlived_snapshots() const {
    return follows() &&
           has_snapshots_past_retention(wanted_, base()->metadata, route_.settings.retention.retain_ms);
  }

  Standing permitted_standing() const {
    Standing standing(route_, pair_);
    if (options_.restore_as) standing.disown("the table exists");
    if (standing.kind == Standing::Kind::kAhead && !options_.overwrite) {
      fail(Fault::kRefused,
           "{}. Nothing was changed; --overwrite replaces it, and keeps it under a dated name",
           standing.objection);
    }
    return standing;
  }

  Reuse reuse() const {
    if (standing_.kind == Standing::Kind::kOriginal || !standing_.record) return Reuse::kAfterScan;
    if (standing_.record->settings != placement_.settings) return Reuse::kCopies;
    const bool as_left = standing_.kind == Standing::Kind::kFollowing && !standing_.record->own_spellings;
    return as_left ? Reuse::kAll : Reuse::kAfterScan;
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
            .retention = route_.settings.retention};
  }

  Json replica_metadata() const {
    Json metadata = translate_metadata(wanted_, inventory_);
    if (follows()) keep_expired_snapshots(metadata, base()->metadata, route_.settings.retention.retain_ms);
    record().write(metadata);
    return metadata;
  }

  Plan plan(const TableMetadata& wanted, SourceFiles& source) {
    ThreadPool& pool = route_.resources.pool();
    std::optional<TableMetadata> present;
    std::optional<Survey> survey;
    // A repair trusts no file for being named in a manifest.
    if (pair_.target && standing_.same_table && options_.repair == nullptr) {
      survey.emplace(present.emplace(pair_.target->metadata), target_storage_, reuse(), inventory_, pool);
    }
    const auto inspect = [&](const MissingFile& file) {
      const std::string path = placement_.paths.readable(file.path);
      const std::optional<FileInfo> found = source.storage().stat(path);
      if (!found) fail(Fault::kNotFound, "{} does not exist", path);
      check_size({.from = path, .size = file.size, .accept_other_size = route_.settings.fix_sizes},
                 found->size);
    };
    PlanInputs inputs{wanted, source, inventory_, survey ? &*survey : nullptr, pool};
    if (options_.dry_run) inputs.inspect = inspect;
    return make_plan(inputs);
  }

  void carry_files(const Json& draft) {
    const TableMetadata wanted(wanted_);
    const Storage source_storage = route_.source.storage().with_defaults(pair_.source.storage_properties);
    SourceFiles source(source_storage, placement_.paths);
    const Plan planned = plan(wanted, source);
    report_.warnings.append_range(planned.warnings);
    if (options_.dry_run) {
      report_.files_copied = planned.files;
      report_.bytes_copied = planned.bytes;
      return;
    }
    route_.observer.planned(report_.table, planned.files, planned.bytes);
    if (!standing_.same_table) {
      create_missing_namespaces(route_.source, route_.target, pair_.names.target.space);
      target_storage_ = route_.target.storage().with_defaults(
          route_.target.storage_properties_to_create(pair_.names.target, draft));
    }
    Carrier carrier(route_, source, target_storage_, inventory_, options_.repair, report_);
    carrier.carry(planned);
  }

  static bool mended_in_place(Json metadata, const CatalogEntry& present) {
    metadata.set("metadata-log", present.metadata["metadata-log"]);
    return metadata == present.metadata;
  }

  void commit() {
    Json metadata = replica_metadata();
    const CatalogEntry* replaced = base();
    if (standing_.displaces_target()) {
      const Displaced displaced = displace_target(route_, pair_, standing_);
      report_.warnings.push_back(
          cat("the table that the target had is kept as {}", displaced.kept_as.to_string()));
      if (displaced.name_is_free) replaced = nullptr;
    } else if (replaced == nullptr && pair_.source.is_view()) {
      create_missing_namespaces(route_.source, route_.target, pair_.names.target.space);
    }
    if (options_.repair != nullptr && replaced != nullptr && mended_in_place(metadata, *replaced)) {
      route_.target.refresh_hint(pair_.names.target, *replaced);
      report_.metadata_location = replaced->metadata_location;
      return;
    }
    if (follows()) {
      // Without the note the files merely stay, which is no reason to fall behind.
      const auto failure = failure_of([&] { note_unreachable(target_storage_, base()->metadata, metadata); });
      if (failure)
        report_.warnings.push_back("the files of expired snapshots will not be cleaned up: " + *failure);
    }
    report_.metadata_location =
        commit_replica(route_.target, pair_.names.target, replaced, std::move(metadata));
  }

  const Route& route_;
  const TablePair& pair_;
  const OperationOptions& options_;
  TableReport& report_;
  const Json wanted_;
  const std::string source_digest_;
  const Standing standing_;
  const Placement placement_;
  Inventory inventory_;
  Storage target_storage_;
};

}  // namespace

Json wanted_metadata(const CatalogEntry& source, SnapshotChoice snapshots) {
  Json metadata = source.metadata;
  if (source.is_view()) return metadata;
  while_reading(source.metadata_location, [&] { return TableMetadata(metadata); });
  if (snapshots == SnapshotChoice::kLatest) keep_only_current_snapshot(metadata);
  drop_stale_statistics(metadata);
  return metadata;
}

void attempt_replication(const Route& route, const TablePair& pair, const OperationOptions& options,
                         TableReport& report) {
  Attempt(route, pair, options, report).run();
}

}  // namespace serac
