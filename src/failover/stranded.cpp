#include "failover/stranded.h"

#include <algorithm>
#include <ranges>

#include "base/hash.h"
#include "iceberg/metadata.h"
#include "replicate/record.h"

namespace serac {
namespace {

Json snapshots_missing_from(const Json& successor, const Json& metadata) {
  const bool is_same_table = uuid_of(successor) == uuid_of(metadata);
  // What the successor had and has expired since is not stranded.
  const ReplicaRecord origin =
      is_same_table ? ReplicaRecord::read(successor).value_or(ReplicaRecord{}) : ReplicaRecord{};
  Json missing = Json::array();
  for (const Json& snapshot : metadata["snapshots"].items()) {
    const std::int64_t number = snapshot.optional_integer("sequence-number").value_or(0);
    const bool had_it = number > 0 ? number <= origin.source_sequence_number
                                   : snapshot.integer("timestamp-ms") <= origin.source_updated_ms;
    const auto is_it = [&](const Json& other) { return other["snapshot-id"] == snapshot["snapshot-id"]; };
    if (had_it || std::ranges::any_of(successor["snapshots"].items(), is_it)) continue;
    missing.push_back(Json::object({{"id", snapshot["snapshot-id"].text()},
                                    {"time_ms", snapshot["timestamp-ms"]},
                                    {"operation", snapshot["summary"]["operation"].text()},
                                    {"added_records", summary_count(snapshot, "added-records")},
                                    {"deleted_records", rows_deleted_by(snapshot)}}));
  }
  return missing;
}

}  // namespace

void note_stranded(EpochLog& epoch_log, const GroupRecord& record, const TableId& id,
                   const CatalogEntry& entry, const CatalogEntry* successor, const TableId& kept_as) {
  Json note =
      Json::object({{"table", id.to_string()},
                    {"namespace", kept_as.space},
                    {"name", kept_as.name},
                    {"epoch", record.epoch},
                    {"snapshots", snapshots_missing_from(successor != nullptr ? successor->metadata : Json(),
                                                         entry.metadata)}});
  for (const std::size_t index : {record.secondary(), record.primary}) {
    note.set("at-this-site", index == record.secondary());
    epoch_log.site(index).write(format("stranded/{}.json", fingerprint(kept_as.to_string())), note);
  }
}

std::vector<StrandedTable> list_stranded(EpochLog& epoch_log, bool cleans_up) {
  const EpochLog::View view = epoch_log.last_view();
  std::map<std::string, StrandedTable> found;
  for (std::size_t index = 0; index < 2; ++index) {
    if (!view.errors.at(index).empty()) continue;
    for (const std::string& name : epoch_log.site(index).list("stranded")) {
      const Json note = epoch_log.site(index).read("stranded/" + name);
      if (note.is_null()) continue;
      const std::size_t place = note["at-this-site"].boolean() ? index : 1 - index;
      const TableId kept{note["namespace"].strings(), note.string("name")};
      bool is_dropped = false;
      if (cleans_up && view.errors.at(place).empty()) {
        best_effort("look for a stranded table", [&] {
          epoch_log.site(place).catalog().check_exists();
          is_dropped = !epoch_log.site(place).catalog().metadata_location(kept);
        });
      }
      if (is_dropped) {
        epoch_log.site(index).remove("stranded/" + name);
        continue;
      }
      found[kept.to_string()] = {note.string("table"), epoch_log.site(place).name(), kept.to_string(),
                                 note.integer("epoch"), note["snapshots"]};
    }
  }
  return {std::from_range, found | std::views::values};
}

}  // namespace serac
