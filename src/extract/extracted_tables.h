#pragma once

#include "engine/run.h"
#include "engine/watcher.h"
#include "extract/extractor.h"

namespace serac::extract {

// An extract, as the reconciler sees it.
class ExtractedTables : public TableJob, private TargetTables {
 public:
  ExtractedTables(Extractor& extractor, Run& run);

  SourceChanges poll() override;
  TableUpdate update(const TableId& id, const OperationOptions& options,
                     const std::optional<TableId>& name_in_target) override;
  std::optional<std::string> find_loss(const TableId& id) override;
  TargetTables* target_tables() override { return this; }

 private:
  std::optional<OwnTable> recognize(const TableId& id, const CatalogEntry& entry) const override;
  NameUse look_up(const OwnTable& table) const override;
  void remove(const TableId& id) override;

  SourceChanges look_at_source();

  Extractor& extractor_;
  std::optional<Watcher> watcher_;  // Empty for a run that lists the source once.
  std::set<TableId> present_;
  // What polls have found while a rule lacked its table.
  std::set<TableId> changed_;
  std::set<TableId> gone_;
  Moment windows_moved_ = Moment::now();
};

}  // namespace serac::extract
