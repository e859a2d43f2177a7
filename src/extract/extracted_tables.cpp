#include "extract/extracted_tables.h"

#include "extract/removal.h"
#include "table/dated_names.h"
#include "table/presence.h"

namespace serac::extract {

ExtractedTables::ExtractedTables(Extractor& extractor, Run& run)
    : TargetTables(*extractor.target, extractor.selection, extractor.resources.pool()),
      extractor_(extractor) {
  if (!run.options.once) watcher_.emplace(*extractor.source, selection, pool, run.tasks, extractor.observer);
}

SourceChanges ExtractedTables::look_at_source() {
  if (watcher_) return watcher_->poll();
  SourceChanges changes;
  for (Selected& table : selection.list(*extractor_.source, extractor_.observer)) {
    if (table.kind != ObjectKind::kOther) changes.changed.push_back(std::move(table.id));
  }
  return changes;
}

SourceChanges ExtractedTables::poll() {
  SourceChanges changes = look_at_source();
  for (const TableId& id : changes.gone) {
    present_.erase(id);
    changed_.erase(id);
    gone_.insert(id);
  }
  for (const TableId& id : changes.changed) {
    present_.insert(id);
    changed_.insert(id);
    gone_.erase(id);
  }
  extractor_.require_ruled_tables(present_);
  changes.changed.assign_range(std::exchange(changed_, {}));
  changes.gone.assign_range(std::exchange(gone_, {}));
  if (windows_moved_.age_ms() < extractor_.job.reconcile_ms) return changes;
  windows_moved_ = Moment::now();
  for (const auto& [id, rule] : extractor_.job.rules) {
    if (watcher_ && rule.filter.depends_on_time()) changes.due.push_back(id);
  }
  return changes;
}

TableUpdate ExtractedTables::update(const TableId& id, const OperationOptions& options,
                                    const std::optional<TableId>& name_in_target) {
  if (!name_in_target && catalog.abilities().rename && !catalog.metadata_location(extractor_.in_target(id))) {
    std::string skipped;
    if (const std::optional<CatalogEntry> entry = load_source(extractor_, id, skipped)) {
      const SourceTable source(*extractor_.source, *entry);
      extractor_.refuse_leak(id, source);
      return Newcomer{source.identity};
    }
  }
  return extract_table(extractor_, id, options, name_in_target);
}

std::optional<std::string> ExtractedTables::find_loss(const TableId& id) {
  return serac::find_loss(catalog, id);
}

std::optional<OwnTable> ExtractedTables::recognize(const TableId& id, const CatalogEntry& entry) const {
  const std::vector<TableId> sources = selection.sources_of(id);
  if (entry.is_view() || sources.empty() || is_displaced_name(id.name)) return std::nullopt;
  std::optional<OwnTable> own;
  best_effort("read an extract's record", [&] {
    if (const auto record = Record::read(*extractor_.source, entry);
        record && record->job == extractor_.job.name)
      own = {sources.back(), record->tables.back(), record->is_untouched || extractor_.job.is_writable};
  });
  return own;
}

// A table that the source has made again under the name carries on the extract.
NameUse ExtractedTables::look_up(const OwnTable& table) const {
  if (extractor_.source->metadata_location(table.source_name)) return NameUse::kSameTable;
  return is_surely_absent(*extractor_.source, table.source_name) ? NameUse::kFree : NameUse::kSeemsFree;
}

void ExtractedTables::remove(const TableId& id) { discard_extract(extractor_, id); }

}  // namespace serac::extract
