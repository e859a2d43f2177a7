#include "replicate/history.h"

#include <algorithm>
#include <mutex>
#include <ranges>

#include "iceberg/metadata.h"
#include "iceberg/metadata_patch.h"
#include "replicate/record.h"
#include "storage/path.h"

namespace serac {
namespace {

constexpr std::int64_t kHistoryFormat = 1;

Json levels_of(const TableId& id) {
  Strings levels = id.space;
  levels.push_back(id.name);
  return levels;
}

TableId id_of_levels(Strings levels) {
  if (levels.empty()) fail(Fault::kDamaged, "it names no table");
  std::string name = std::move(levels.back());
  levels.pop_back();
  return {std::move(levels), std::move(name)};
}

}  // namespace

std::optional<HistoryName> HistoryName::parse(const std::string& name) {
  const Strings words = split(name, '-');
  if (words.size() != 4 || !name.ends_with(".json")) return std::nullopt;
  const auto written_ms = parse_integer(words[0]);
  const auto state_ms = parse_integer(words[1]);
  const auto full_ms = parse_integer(words[2]);
  const std::string tag = split(words[3], '.').front();
  if (!written_ms || !state_ms || !full_ms || !from_hex(tag)) return std::nullopt;
  return HistoryName{*written_ms, *state_ms, *full_ms, tag};
}

std::string HistoryName::to_string() const {
  return format("{}-{}-{}-{}.json", written_ms, state_ms, full_ms, tag);
}

// A folder for each hour keeps the listings short.
std::string HistoryName::path_in(const std::string& table_location) const {
  return format("{}/{}/{}", history_folder(table_location), written_ms / kHourMs, to_string());
}

HistoryEntry HistoryEntry::describing(const Json& metadata, const TableId& replica) {
  const ReplicaRecord record = ReplicaRecord::read(metadata).value_or(ReplicaRecord{});
  const std::optional<std::int64_t> snapshot_id = metadata.optional_integer("current-snapshot-id");
  return {.name = {.state_ms = std::max<std::int64_t>(record.source_updated_ms, 0)},
          .table = record.source_table.contains('.') ? TableId::parse(record.source_table)
                                                     : TableId{.name = record.source_table},
          .replica = replica,
          .uuid = uuid_of(metadata),
          .source_catalog = record.source_catalog,
          .source_metadata_location = record.source_metadata_location,
          .seen_ms = record.source_updated_ms,
          .named_ms = record.named_ms,
          .snapshot_id = snapshot_id == -1 ? std::nullopt : snapshot_id,
          .rows = current_rows(metadata)};
}

HistoryEntry HistoryEntry::of_loaded(const Catalog& catalog, const TableId& replica,
                                     const CatalogEntry& entry) {
  HistoryEntry described = describing(entry.metadata, replica);
  if (described.table.to_string() == replica.to_string()) described.table = replica;
  described.metadata = entry.metadata;
  described.metadata.erase("metadata-log");
  if (catalog.abilities().builds_metadata && !entry.is_view()) {
    // A server's own times say nothing of the source.
    const TableMetadata table(entry.metadata);
    std::erase_if(described.metadata.edit("snapshot-log").items(), [&](const Json& logged) {
      const Snapshot* snapshot = table.find_snapshot(logged.integer("snapshot-id"));
      return snapshot == nullptr || snapshot->timestamp_ms != logged.integer("timestamp-ms");
    });
    described.metadata.set("last-updated-ms", described.name.state_ms);
  }
  return described;
}

HistoryEntry HistoryEntry::read(const Storage& storage, const std::string& table_location,
                                const HistoryName& name) {
  const std::string path = name.path_in(table_location);
  const std::string bytes = storage.read(path);
  return while_reading(path, [&] {
    Json json = Json::parse(bytes);
    if (json.integer("format") != kHistoryFormat) fail(Fault::kRefused, "a later serac has written it");
    HistoryEntry entry{name,
                       id_of_levels(json["table"].strings()),
                       id_of_levels(json["replica"].strings()),
                       json["uuid"].text(),
                       json["source-catalog"].text(),
                       json["source-metadata-location"].text(),
                       json.integer("seen-ms"),
                       json.optional_integer("created-ms"),
                       json.integer("named-ms"),
                       json.integer("restored-ms"),
                       json.optional_integer("snapshot-id"),
                       json.optional_integer("rows"),
                       json["previous"].text(),
                       json.optional_integer("previous-until-ms")};
    for (const Json& span : json["earlier"].items()) {
      entry.earlier.push_back({span.integer("from-ms"), span.integer("until-ms"), span.integer("snapshot-id"),
                               span.integer("schema-id"), span.optional_integer("rows")});
    }
    entry.metadata = std::move(json.edit("metadata"));
    entry.patch = std::move(json.edit("patch"));
    entry.size = bytes.size();
    return entry;
  });
}

Json HistoryEntry::to_json() const {
  Json json = Json::object({{"format", kHistoryFormat},
                            {"table", levels_of(table)},
                            {"replica", levels_of(replica)},
                            {"uuid", uuid},
                            {"source-catalog", source_catalog},
                            {"source-metadata-location", source_metadata_location},
                            {"seen-ms", seen_ms},
                            {"created-ms", or_null(created_ms)},
                            {"named-ms", named_ms},
                            {"restored-ms", restored_ms},
                            {"snapshot-id", or_null(snapshot_id)},
                            {"rows", or_null(rows)},
                            {"previous", text_or_null(previous)},
                            {"previous-until-ms", or_null(previous_until_ms)}});
  for (const SnapshotSpan& span : earlier) {
    json.edit("earlier").push_back(Json::object({{"from-ms", span.from_ms},
                                                 {"until-ms", span.until_ms},
                                                 {"snapshot-id", span.snapshot_id},
                                                 {"schema-id", span.schema_id},
                                                 {"rows", or_null(span.rows)}}));
  }
  patch.is_null() ? json.set("metadata", metadata) : json.set("patch", patch);
  return json;
}

std::string history_folder(const std::string& table_location) {
  return join_path(table_location, "metadata/serac-history");
}

std::vector<HistoryName> list_history(const Storage& storage, const std::string& table_location,
                                      ThreadPool& pool, std::optional<std::int64_t> until_ms) {
  const std::string folder = history_folder(table_location);
  std::vector<FolderEntry> hours = storage.list(folder);
  const auto number_of = [](const FolderEntry& hour) { return parse_integer(hour.name); };
  std::erase_if(hours, [&](const FolderEntry& hour) { return !hour.is_folder || !number_of(hour); });
  std::ranges::sort(hours, {}, number_of);
  if (until_ms)
    hours.erase(std::ranges::next(std::ranges::upper_bound(hours, *until_ms / kHourMs, {}, number_of), 1,
                                  hours.end()),
                hours.end());
  std::vector<HistoryName> names;
  std::mutex mutex;
  pool.for_each(hours.size(), [&](std::size_t index) {
    const std::vector<FolderEntry> files = storage.list(join_path(folder, hours[index].name));
    const std::scoped_lock lock(mutex);
    for (const FolderEntry& file : files) {
      const std::optional<HistoryName> name = HistoryName::parse(file.name);
      if (name) names.push_back(*name);
    }
  });
  std::ranges::sort(names);
  return names;
}

Json read_metadata_as_of(const Storage& storage, const std::string& table_location,
                         const std::vector<HistoryName>& names, const HistoryName& name, ThreadPool& pool) {
  // Some may be of commits that failed, which nothing follows.
  std::vector<HistoryName> related(std::from_range, names | std::views::filter([&](const HistoryName& one) {
                                                      return one.full_ms == name.full_ms && one <= name;
                                                    }));
  std::vector<std::optional<HistoryEntry>> entries(related.size());
  pool.for_each(related.size(), [&](std::size_t index) {
    loss_of([&] { entries[index] = HistoryEntry::read(storage, table_location, related[index]); });
  });
  std::vector<HistoryEntry> chain;
  std::string wanted = name.to_string();
  for (std::optional<HistoryEntry>& entry : entries | std::views::reverse) {
    if (!entry || entry->name.to_string() != wanted) continue;
    wanted = entry->patch.is_null() ? "" : entry->previous;
    chain.push_back(std::move(*entry));
  }
  if (!wanted.empty())
    fail(Fault::kNotFound, "the entry {} in {} is missing or damaged", wanted,
         history_folder(table_location));
  Json metadata = std::move(chain.back().metadata);
  for (const HistoryEntry& later : chain | std::views::reverse | std::views::drop(1))
    apply_metadata_patch(metadata, later.patch);
  if (metadata["properties"]["serac.digest"].text() != state_digest(metadata))
    fail(Fault::kDamaged, "the history up to {} does not give the state that was committed",
         name.path_in(table_location));
  return metadata;
}

}  // namespace serac
