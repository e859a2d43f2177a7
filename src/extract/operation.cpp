#include <algorithm>

#include "base/retry.h"
#include "catalog/hadoop/hadoop_catalog.h"
#include "extract/removal.h"
#include "extract/table_files.h"
#include "iceberg/metadata_edits.h"
#include "iceberg/write/evolution.h"
#include "storage/path.h"
#include "table/digest.h"
#include "table/name_lock.h"
#include "table/own_table.h"
#include "table/ownership.h"
#include "table/presence.h"
#include "table/target_links.h"

namespace serac::extract {
namespace {

constexpr int kMaxAttempts = 6;
constexpr std::int64_t kMetadataFilesKept = 10;
constexpr std::size_t kFormerTablesKept = 100;

// One try at a table: plan, write, commit.
class Attempt {
 public:
  Attempt(Extractor& extractor, const TableId& id, const SourceTable& source, const OperationOptions& options,
          TableReport& report)
      : extractor_(extractor),
        job_(extractor.job),
        target_(*extractor.target),
        id_(id),
        name_(extractor.in_target(id)),
        source_(source),
        options_(options),
        report_(report) {}

  // Returns whether it has hidden something that must go at once.
  bool run(const TableId& name_in_target, const std::set<std::string>& damaged) {
    extractor_.refuse_leak(id_, source_);
    load_target(name_in_target);
    const TableRule& rule = job_.rule_for(id_);
    const std::int64_t time_ms = now_ms();
    const Projection projection(
        source_, rule, job_.mask_key,
        !base_ || record_.is_of(source_)
            ? record_.columns
            : record_.columns.carried_over(current_schema(base_->metadata), source_.schema()),
        time_ms);
    report_.warnings.append_range(projection.warnings);
    report_.assessment = projection.assessment;
    // What developers have written stays until there is something new, or someone asks for a run.
    const bool is_kept =
        record_.is_untouched || (job_.is_writable && !extractor_.once && !options_.overwrite);
    const bool is_current = record_.state == extractor_.wanted_state(id_, source_) && is_kept &&
                            !options_.reset && damaged.empty();
    if (is_current && !rule.filter.depends_on_time()) return leave_unchanged();

    const Record next = next_record(projection, time_ms);
    Draft draft(starting_point(), source_, projection);
    Storage storage = target_.storage().with(base_ ? base_->vended : Vended{});
    const FileSet present =
        base_ && !options_.reset
            ? FileSet(base_->metadata, TableMetadata(base_->metadata).current_snapshot_id, storage)
            : FileSet();
    std::vector<FilePointer> sound = present.files();
    std::erase_if(sound, [&](const FilePointer& file) { return damaged.contains(file->path); });
    TableFiles files(source_, projection, draft, next.recipe, sound, extractor_.resources);
    if (base_) files.recall_answers(storage);
    if (options_.dry_run) {
      files.assess(report_);
      if (is_current && report_.files_copied == 0 && files.difference(present.files()).removed.empty())
        return leave_unchanged();
      if (!base_) check_keeps_history(target_, name_, draft.metadata);
      report_.status = TableStatus::kReplicated;
      return false;
    }
    storage = storage_for_writing(target_, name_, base(), draft.metadata);
    refuse_bad_location(draft.metadata.string("location"));
    files.write(storage, base_ms_, extractor_.observer, report_);
    best_effort("keep which rows were chosen", [&] { files.keep_answers(storage); });
    const SnapshotEdit edit = files.difference(present.files());
    const bool changes_files = !edit.added.empty() || !edit.removed.empty();
    if (is_current && !changes_files) return leave_unchanged();
    if (changes_files || !base_ || !record_.is_untouched || options_.reset || next.schema != record_.schema ||
        draft.metadata["current-schema-id"] != base_->metadata["current-schema-id"])
      present.next(draft.metadata, edit, storage);
    return commit(draft, next, storage);
  }

 private:
  const CatalogEntry* base() const { return base_ ? &*base_ : nullptr; }

  bool leave_unchanged() {
    if (report_.status == TableStatus::kFailed) report_.status = TableStatus::kUnchanged;
    report_.metadata_location = base_ ? base_->metadata_location : "";
    return false;
  }

  void load_target(const TableId& name) {
    base_ = load_even_if_lost(target_, name);
    const std::optional<Record> record = base_ ? Record::read(*extractor_.source, *base_) : std::nullopt;
    record_ = record.value_or(Record{});
    Writer{job_.name, job_.jobs_writing}.refuse_overlap(*extractor_.source, target_, name_, record_.job,
                                                        options_.dry_run);
    if (!base_ || is_lost(base_)) {
      report_.type = OperationType::kCreate;
      extractor_.observer.missing(report_.table);
      drop_lost(target_, name_, base_, options_.overwrite, options_.dry_run);
      return;
    }
    base_ms_ = base_->metadata.optional_integer("last-updated-ms").value_or(0);
    if (record_.is_untouched || (record && job_.is_writable)) return;
    if (!options_.overwrite) {
      fail(Cause::kTargetDiverged, "{}",
           record ? "someone else has committed to the extract. Nothing was changed; --overwrite discards "
                    "what they wrote, and so does `writable: true`"
                  : "the target holds an unrelated table of that name. Nothing was changed; --overwrite "
                    "replaces it, and keeps it under a dated name");
    }
    report_.type = OperationType::kReplace;
    if (record) return;
    require_renames(target_);
    unrelated_ = std::exchange(base_, std::nullopt);
  }

  Record next_record(const Projection& projection, std::int64_t time_ms) const {
    Record next{record_.tables,
                extractor_.wanted_state(id_, source_),
                job_.rules_fingerprint(id_),
                job_.name,
                record_.recipe,
                schema_fingerprint(projection.schema),
                fingerprint(projection.masks, 16),
                source_.metadata.integer("last-column-id"),
                time_ms,
                record_.rebuilt_ms,
                projection.memory};
    if (!record_.is_of(source_)) next.tables.push_back(source_.identity);
    if (next.tables.size() > kFormerTablesKept) next.tables.erase(next.tables.begin());
    if (!base_ || !record_.is_of(source_) ||
        !keeps_files(record_, current_schema(base_->metadata), projection))
      next.recipe = fingerprint(record_.recipe + source_.identity + next.schema + next.masks, 8);
    return next;
  }

  Json starting_point() {
    const auto version = static_cast<int>(extractor_.format_version_for(source_));
    if (!base_) {
      const std::string location = default_table_location(job_.target.warehouse.location, name_);
      return empty_table(free_location(target_, name_, location), version);
    }
    Json metadata = base_->metadata;
    if (metadata.integer("format-version") > version) {
      report_.type = OperationType::kReplace;
      is_lowered_ = true;
      base_.reset();
      return empty_table(metadata.string("location"), version);
    }
    if (version == 3 && !metadata.has("next-row-id")) metadata.set("next-row-id", 0);
    metadata.set("format-version", version);
    return metadata;
  }

  void refuse_bad_location(const std::string& location) const {
    const std::string place = target_.storage().identity(location);
    const std::string source = source_.storage.identity(source_.table.location);
    if (has_parent_segment(location) || path_below(source, place) || path_below(place, source))
      fail(
          Fault::kRefused,
          "its extract, at {}, would share a folder with the source table; give it another name or warehouse",
          location);
    refuse_links_out_of_target(job_, location);
  }

  bool commit(const Draft& draft, Record next, Storage& storage) {
    Json metadata = draft.metadata;
    keep_only_current_snapshot(metadata);
    for (const auto& [name, ref] : Json(metadata["refs"]).members()) {
      if (name != "main") remove_ref(metadata, name);
    }
    mark_as_own(metadata, target_, name_, kMetadataFilesKept);
    if (!catalog_properties_of(metadata).contains("gc.enabled"))
      metadata.edit("properties").erase("gc.enabled");
    if (base_) prepare_own_commit(storage, *base_, metadata);
    const bool is_rebuilt = !record_.rules.empty() && next.rules != record_.rules;
    if (is_rebuilt) next.rebuilt_ms = now_ms();
    if (is_lowered_) discard_extract(extractor_, name_);
    if (unrelated_)
      report_.warnings.push_back(format("the table that the target had is kept as {}",
                                        move_aside(target_, name_, *unrelated_).to_string()));
    extractor_.note_extracted(id_, source_);
    const auto send = [&](Json wanted) {
      next.write(*extractor_.source, wanted);
      report_.metadata_location = target_.commit(name_, base(), std::move(wanted));
    };
    const Json lean = draft.without_old_definitions(metadata);
    if (const std::optional<Error> failure = failure_of([&] { send(lean); })) {
      if (failure->fault() != Fault::kRefused || lean == metadata) throw Error(*failure);
      send(metadata);
      report_.warnings.emplace_back(
          "the catalog keeps the extract's earlier schemas, with the names of their columns");
    }
    report_.status = TableStatus::kReplicated;
    return is_rebuilt;
  }

  Extractor& extractor_;
  const Extract& job_;
  Catalog& target_;
  const TableId& id_;
  const TableId name_;
  const SourceTable& source_;
  const OperationOptions& options_;
  TableReport& report_;

  std::optional<CatalogEntry> base_;
  std::optional<CatalogEntry> unrelated_;
  std::int64_t base_ms_ = 0;
  bool is_lowered_ = false;  // A table's format cannot be, so a new table takes its place.
  Record record_;
};

bool run_attempts(Extractor& extractor, const TableId& id, const TableId& name_in_target,
                  const OperationOptions& options, const std::set<std::string>& damaged,
                  TableReport& report) {
  for (int attempts = 1;; ++attempts) {
    report.started = Moment::now();
    report.warnings.clear();
    std::string skipped;
    const std::optional<CatalogEntry> entry = load_source(extractor, id, skipped);
    if (!entry) {
      report.skip(skipped);
      return false;
    }
    try {
      const SourceTable source(*extractor.source, *entry);
      return Attempt(extractor, id, source, options, report).run(name_in_target, damaged);
    } catch (const Error& error) {
      const Fault fault = error.fault();
      if (fault == Fault::kCommitUnknown) report.status = TableStatus::kReplicated;
      // A source that has moved on may have expired the missing file.
      const bool has_moved_on =
          fault == Fault::kNotFound && extractor.source->metadata_location(id) != entry->metadata_location;
      if (attempts == kMaxAttempts ||
          (!has_moved_on && fault != Fault::kConflict && fault != Fault::kCommitUnknown))
        throw;
    }
    RetryPolicy{}.wait_before_retry(attempts);
  }
}

}  // namespace

TableReport extract_table(Extractor& extractor, const TableId& id, const OperationOptions& options,
                          const std::optional<TableId>& name_in_target,
                          const std::set<std::string>& damaged) {
  TableReport report{.table = id.to_string()};
  const TableId name = extractor.in_target(id);
  const auto failure = failure_of([&] {
    const NameLock name_lock = lock_name(owner_fingerprint(*extractor.target, name));
    const bool is_rebuilt =
        run_attempts(extractor, id, name_in_target.value_or(name), options.for_table(id), damaged, report);
    if (options.dry_run || report.status == TableStatus::kSkipped || (!options.clean_up && !is_rebuilt))
      return;
    const std::optional<Error> trouble =
        failure_of([&] { clean_up_extract(extractor, name, options, report); });
    if (trouble && is_rebuilt) throw trouble->within("files that its new rule hides are still there");
    if (trouble) report.warnings.emplace_back(trouble->within("clean-up failed").what());
  });
  if (failure) report.set_failure(*failure);
  report.warnings.append_range(extractor.target->take_warnings(name));
  return report;
}

}  // namespace serac::extract
