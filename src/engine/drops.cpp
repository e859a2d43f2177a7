#include "engine/drops.h"

#include <algorithm>
#include <map>

#include "table/dated_names.h"

namespace serac {
namespace {

bool is_mass_drop(std::size_t dropped, std::size_t remaining) {
  constexpr std::size_t kFewTables = 3;
  return remaining == 0 || (dropped >= kFewTables && dropped > remaining);
}

}  // namespace

std::vector<TableReport> drop_tables(TargetTables& tables, const std::vector<DroppedTable>& dropped,
                                     std::size_t remaining, const OperationOptions& options) {
  const auto unexpected =
      static_cast<std::size_t>(std::ranges::count(dropped, false, &DroppedTable::is_expected));
  const bool is_held = !options.confirm_deletions && is_mass_drop(unexpected, remaining);
  std::vector<TableReport> reports;
  reports.reserve(dropped.size());
  for (const DroppedTable& table : dropped)
    reports.push_back(
        tables.drop(table.id, options,
                    (is_held || (table.is_in_doubt && !options.confirm_deletions)) && !table.is_expected));
  return reports;
}

std::vector<TableReport> follow_drops(TargetTables& tables, const std::set<TableId>& present, DropTerms terms,
                                      const OperationOptions& options, Observer& observer) {
  std::vector<DroppedTable> dropped;
  std::map<std::string, std::string> source_names;
  const auto examine = [&](const TableId& id, const std::vector<TableId>& sources) {
    const std::optional<CatalogEntry> entry = load_if_readable(tables, id);
    if (!entry) return;
    const std::optional<OwnTable> own = tables.recognize(id, *entry);
    if (!own || !std::ranges::contains(sources, own->source_name)) return;
    const NameUse use = tables.look_up(*own);
    if (use != NameUse::kFree && use != NameUse::kSeemsFree) return;
    source_names[id.to_string()] = own->source_name.to_string();
    const bool may_drop = terms.is_settled && own->is_untouched;
    const bool is_superseded = may_drop && tables.is_superseded(*entry, present);
    if (own->if_dropped && !is_superseded) observer.lost(own->source_name.to_string(), *own->if_dropped);
    if (is_superseded || (may_drop && terms.drops_tables))
      return dropped.push_back({id, is_superseded, use == NameUse::kSeemsFree});
    observer.vanished(own->source_name.to_string(), true);
  };
  std::vector<TableReport> reports;
  for (const Selected& table : tables.selection.left_in_target(tables.catalog, present)) {
    const TableId& id = table.id;
    const std::vector<TableId> sources = tables.selection.sources_of(id);
    if (const auto failure = failure_of([&] { examine(id, sources); })) {
      reports.emplace_back(TableReport{.table = sources.back().to_string(), .type = OperationType::kDrop})
          .set_failure(failure->within("cannot tell whether the source has dropped it"));
    }
  }
  for (TableReport& report : drop_tables(tables, dropped, present.size(), options)) {
    report.table = source_names.at(report.table);
    reports.push_back(std::move(report));
  }
  return reports;
}

}  // namespace serac
