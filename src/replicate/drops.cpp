#include "replicate/drops.h"

#include "base/error.h"
#include "replicate/displace.h"
#include "table/clean_up.h"

namespace serac {

std::vector<TableReport> handle_dropped_tables(const Route& route, const Selection& selection,
                                               const std::set<TableId>& present, DropTerms terms) {
  std::vector<TableId> dropped;
  for (const Selected& table : selection.neighbours(route.target)) {
    if (table.kind == ObjectKind::kOther || present.contains(table.id) || !selection.covers(table.id) ||
        is_displaced_name(table.id.name)) {
      continue;
    }
    failure_of([&] {
      const std::optional<CatalogEntry> replica = route.target.load(table.id);
      const auto record = replica ? ReplicaRecord::read(replica->metadata) : std::nullopt;
      if (!record || record->source_catalog != catalog_fingerprint(route.source) ||
          record->source_table != table.id.to_string() || route.source.metadata_location(table.id)) {
        return;
      }
      if (terms.is_settled && route.settings.retention.drop_tables &&
          is_untouched_replica(*replica, route.source)) {
        dropped.push_back(table.id);
      } else {
        route.observer.vanished(table.id.to_string(), true);
      }
    });
  }

  const bool is_mass = is_mass_drop(dropped.size(), present.size());
  std::vector<TableReport> reports;
  for (const TableId& id : dropped) {
    TableReport report{.table = id.to_string(), .type = OperationType::kDrop, .start_ms = now_ms()};
    if (is_mass && !terms.confirmed) {
      hold_drop(report);
    } else {
      report.error = failure_of([&] { route.target.drop(id); }).value_or("");
      if (report.error.empty()) report.status = TableStatus::kReplicated;
    }
    reports.push_back(std::move(report));
  }
  return reports;
}

}  // namespace serac
