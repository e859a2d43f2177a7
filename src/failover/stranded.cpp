#include "failover/stranded.h"

#include <algorithm>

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
    missing.push_back(Json::object(
        {{"id", snapshot["snapshot-id"].text()},
         {"time_ms", snapshot["timestamp-ms"]},
         {"operation", snapshot["summary"]["operation"].text()},
         {"added_records", parse_integer(snapshot["summary"]["added-records"].text()).value_or(0)}}));
  }
  return missing;
}

}  // namespace

void note_stranded(Ledger& ledger, const GroupRecord& record, const TableId& id, const CatalogEntry& entry,
                   const CatalogEntry* successor, const TableId& kept_as) {
  Json note =
      Json::object({{"table", id.to_string()},
                    {"namespace", kept_as.space},
                    {"name", kept_as.name},
                    {"epoch", record.epoch},
                    {"snapshots", snapshots_missing_from(successor != nullptr ? successor->metadata : Json(),
                                                         entry.metadata)}});
  for (const std::size_t index : {record.secondary(), record.primary}) {
    note.set("at-this-site", index == record.secondary());
    ledger.site(index).write(cat("stranded/{}.json", fingerprint(kept_as.to_string())), note);
  }
}

Json list_stranded(Ledger& ledger, bool tidy) {
  const Ledger::View view = ledger.last_view();
  std::map<std::string, Json> found;
  for (std::size_t index = 0; index < 2; ++index) {
    if (!view.errors.at(index).empty()) continue;
    for (const std::string& name : ledger.site(index).list("stranded")) {
      const Json note = ledger.site(index).read("stranded/" + name);
      if (note.is_null()) continue;
      const std::size_t place = note["at-this-site"].boolean() ? index : 1 - index;
      const TableId kept{note["namespace"].strings(), note.string("name")};
      bool is_dropped = false;
      if (tidy && view.errors.at(place).empty()) {
        failure_of([&] {
          ledger.site(place).catalog().check_exists();
          is_dropped = !ledger.site(place).catalog().metadata_location(kept);
        });
      }
      if (is_dropped) {
        ledger.site(index).remove("stranded/" + name);
        continue;
      }
      found[kept.to_string()] = Json::object({{"table", note["table"]},
                                              {"catalog", ledger.site(place).name()},
                                              {"kept_as", kept.to_string()},
                                              {"epoch", note["epoch"]},
                                              {"snapshots", note["snapshots"]}});
    }
  }
  Json list = Json::array();
  for (auto& [name, note] : found) list.push_back(std::move(note));
  return list;
}

}  // namespace serac
