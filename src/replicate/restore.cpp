#include "replicate/restore.h"

#include "base/error.h"
#include "base/hash.h"
#include "iceberg/metadata_edits.h"
#include "replicate/operation.h"

namespace serac {
namespace {

std::int64_t snapshot_current_at(const Json& metadata, std::int64_t time_ms) {
  const std::vector<Json>& log = metadata["snapshot-log"].items();
  std::optional<std::int64_t> id;
  for (const Json& entry : log) {
    if (entry.integer("timestamp-ms") <= time_ms) id = entry.integer("snapshot-id");
  }
  if (id) return *id;
  fail(Fault::kRefused, "the replica has no snapshot from {} or before{}", format_time(time_ms),
       log.empty() ? "" : "; its history begins at " + format_time(log.front().integer("timestamp-ms")));
}

void rewind(Json& metadata, const RestoreRequest& request) {
  const std::optional<std::int64_t> id =
      request.time_ms ? snapshot_current_at(metadata, *request.time_ms) : request.snapshot_id;
  if (!id) return;
  const TableMetadata table(metadata);
  if (table.find_snapshot(*id) == nullptr) fail(Fault::kRefused, "the replica has no snapshot {}", *id);
  if (id != table.current_snapshot_id)
    set_current_snapshot(metadata, *id, std::max(now_ms(), table.last_updated_ms + 1));
}

}  // namespace

ReplicaSettings reversed(ReplicaSettings settings) {
  std::swap(settings.source_warehouse, settings.target_warehouse);
  for (PathRule& rule : settings.mappings) std::swap(rule.from, rule.to);
  settings.snapshots = SnapshotChoice::kAll;
  settings.retention = {};
  return settings;
}

TableReport restore_table(const Route& back, const RestoreRequest& request) {
  const std::string uuid = random_uuid();
  const auto edit = [&](Json& metadata) {
    rewind(metadata, request);
    if (request.name != request.table)
      metadata.set(metadata.has("view-uuid") ? "view-uuid" : "table-uuid", uuid);
  };
  return replicate_table(back, {request.table, request.name},
                         {.overwrite = request.overwrite, .dry_run = request.dry_run, .restore_as = edit});
}

}  // namespace serac
