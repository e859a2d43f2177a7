#include <algorithm>

#include "extract/extractor.h"
#include "extract/table_files.h"
#include "rewrite/tasks.h"
#include "table/own_check.h"
#include "table/presence.h"

namespace serac::extract {
namespace {

// Compares an extract with what its rule makes of the source, as of the time of its last commit.
class TableCheck {
 public:
  TableCheck(Extractor& extractor, const CatalogEntry& entry, const Record& record, Depth depth)
      : extractor_(extractor),
        entry_(entry),
        record_(record),
        depth_(depth),
        storage_(extractor.target->storage().with(entry.vended)) {}

  CheckReport run(const TableId& id, const SourceTable& source) {
    CheckReport report{.table = id.to_string(), .metadata_location = entry_.metadata_location};
    const bool is_behind = !record_.is_untouched || record_.state != extractor_.wanted_state(id, source);
    if (!record_.is_untouched && !extractor_.job.is_writable)
      add(entry_.metadata_location, "someone else has committed to it");
    if (!record_.is_untouched && extractor_.job.is_writable)
      report.warnings.emplace_back("others have written to it since its last refresh");
    if (read_files() && depth_ != Depth::kMetadata) {
      extractor_.resources.pool().for_each(files_.size(),
                                           [&](std::size_t index) { check_size(*files_[index]); });
      report.files_checked = files_.size();
    }
    if (!is_behind && !needs_reset) compare(id, source);
    report.commits_behind = is_behind ? 1 : 0;
    report.status = !problems_.empty() ? CheckStatus::kInconsistent
                    : is_behind        ? CheckStatus::kBehind
                                       : CheckStatus::kConsistent;
    report.problems = std::move(problems_);
    std::ranges::sort(report.problems);
    return report;
  }

  bool needs_reset = false;  // Its files cannot be told.

 private:
  void add(const std::string& path, std::string reason) {
    const std::scoped_lock lock(mutex_);
    problems_.push_back({path, std::move(reason)});
  }

  bool read_files() {
    const auto failure = loss_of([&] {
      files_ = FileSet(entry_.metadata, TableMetadata(entry_.metadata).current_snapshot_id, storage_).files();
    });
    if (!failure) return true;
    add(entry_.metadata_location, failure->within("its manifests cannot be read").what());
    needs_reset = true;
    return false;
  }

  void check_size(const DataFile& file) {
    if (const auto reason = find_wrong_size(storage_, file)) add(file.path, *reason);
  }

  void compare(const TableId& id, const SourceTable& source) {
    const Projection projection(source, extractor_.job.rule_for(id), extractor_.job.mask_key, record_.columns,
                                record_.as_of_ms);
    if (schema_fingerprint(projection.schema) != schema_fingerprint(current_schema(entry_.metadata)))
      return add(entry_.metadata_location, "its columns are not those that its rule shows");
    std::set<std::string> broken;
    for (const Problem& problem : problems_) broken.insert(problem.path);
    Draft draft(entry_.metadata, source, projection);
    TableFiles files(source, projection, draft, record_.recipe, files_, extractor_.resources);
    files.recall_answers(storage_);
    FileWork work(source.storage, storage_, extractor_.resources);
    files.choose_rows(depth_ == Depth::kBytes, [&](const TableFiles::Unit& unit, const Footer&,
                                                   const rewrite::Input& input) {
      const std::string& path = unit.stored.empty() ? input.path : unit.stored.front()->path;
      if (!files.is_current(unit))
        return add(path, unit.stored.empty()
                             ? "the extract lacks this file's rows"
                             : format("it has other rows than the rule takes from {}", input.path));
      if (depth_ != Depth::kBytes || unit.stored.empty() ||
          std::ranges::any_of(unit.stored,
                              [&](const FilePointer& file) { return broken.contains(file->path); }))
        return;
      if (!TableFiles::is_copy(unit)) {
        return rewrite::compare_rows(work, input, unit.stored,
                                     [this, path](const std::optional<std::string>& difference) {
                                       if (difference) add(path, *difference);
                                     });
      }
      work.compare(input.path, path, input.size,
                   [this, path, from = input.path](const std::optional<std::string>& common) {
                     if (!common) add(path, format("its bytes differ from {}", from));
                   });
    });
    work.finish();
    for (const FilePointer& file : files.difference(files_).removed)
      add(file->path, "the source has no such rows");
  }

  Extractor& extractor_;
  const CatalogEntry& entry_;
  const Record& record_;
  const Depth depth_;
  const Storage storage_;
  std::vector<FilePointer> files_;
  std::mutex mutex_;
  std::vector<Problem> problems_;
};

CheckReport check_once(Extractor& extractor, const TableId& id, Depth depth, bool& needs_reset) {
  // The extract first: a later one could be ahead of the source as it was read.
  const std::optional<CatalogEntry> entry = load_even_if_lost(*extractor.target, extractor.in_target(id));
  std::string skipped;
  const std::optional<CatalogEntry> original = load_source(extractor, id, skipped);
  if (!original) return {.table = id.to_string(), .status = CheckStatus::kSkipped, .error = skipped};
  const std::optional<Record> record = entry ? Record::read(*extractor.source, *entry) : std::nullopt;
  if (!entry || !record) {
    return {.table = id.to_string(),
            .status = CheckStatus::kInconsistent,
            .problems = {{id.to_string(), why_not_own(entry)}},
            .is_absent = !entry};
  }
  TableCheck check(extractor, *entry, *record, depth);
  CheckReport report = check.run(id, SourceTable(*extractor.source, *original));
  needs_reset = check.needs_reset;
  return report;
}

CheckReport check_table(Extractor& extractor, const TableId& id, const CheckOptions& options) {
  bool needs_reset = false;
  CheckReport first = check_once(extractor, id, options.depth, needs_reset);
  if (!options.repair || first.problems.empty()) return first;
  std::set<std::string> damaged;
  for (const Problem& problem : first.problems) damaged.insert(problem.path);
  const std::optional<Error> failure =
      extract_table(extractor, id, {.overwrite = options.overwrite, .reset = needs_reset}, std::nullopt,
                    damaged)
          .failure();
  return with_repairs(first, check_once(extractor, id, options.depth, needs_reset), failure);
}

}  // namespace

std::vector<CheckReport> check_extract(Extractor& extractor, const CheckOptions& options) {
  std::vector<TableId> ids;
  for (Selected& table : extractor.selection.list(*extractor.source, extractor.observer)) {
    if (table.kind != ObjectKind::kOther) ids.push_back(std::move(table.id));
  }
  extractor.require_ruled_tables({ids.begin(), ids.end()});
  return check_each(ids, extractor.resources.pool(), extractor.observer,
                    [&](const TableId& id) { return check_table(extractor, id, options); });
}

}  // namespace serac::extract
