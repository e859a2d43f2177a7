#include "replicate/history_writer.h"

#include <algorithm>
#include <ranges>

#include "base/bytes.h"
#include "base/hash.h"
#include "iceberg/metadata.h"
#include "iceberg/metadata_edits.h"
#include "iceberg/metadata_patch.h"
#include "replicate/departures.h"
#include "storage/local/link_fence.h"
#include "storage/path.h"

namespace serac {
namespace {

// A full entry is due once the patches have taken as much room, so that neither the history's size nor the
// time to read it follows the size of the metadata.
constexpr std::int64_t kLeastBytesOfPatches = 64 * kKiB;
// That bounds what a lost entry takes with it, and what is kept past the grace period.
constexpr std::int64_t kFullEntryEveryMs = kDayMs;

std::string new_tag() { return to_hex(random_bytes(4)); }

std::int64_t store_entry(Storage& storage, const std::string& location, const HistoryEntry& entry) {
  const std::string bytes = entry.to_json().dump();
  storage.create(entry.name.path_in(location), bytes);
  return std::ssize(bytes);
}

// A table that was copied or restored is older than its first metadata file.
std::optional<std::int64_t> time_of_creation(const CatalogEntry& table) {
  const std::vector<Json>& log = table.metadata["metadata-log"].items();
  const std::string first(
      file_name(log.empty() ? table.metadata_location : log.front()["metadata-file"].text()));
  if ((!first.starts_with("00000-") && !first.starts_with("v1.")) ||
      table.metadata["properties"].has("serac.digest"))
    return std::nullopt;
  std::int64_t time_ms = log.empty() ? last_change_ms(table.metadata) : log.front().integer("timestamp-ms");
  for (const Json& snapshot : table.metadata["snapshots"].items())
    time_ms = std::min(time_ms, snapshot.integer("timestamp-ms"));
  return time_ms;
}

// A compaction that leaves position deletes behind lowers the count of rows, and deletes none.
bool may_have_deleted_since(const Json& metadata, std::int64_t snapshot_id) {
  Json id = metadata["current-snapshot-id"];
  for (const Json& snapshot : metadata["snapshots"].items() | std::views::reverse) {
    if (id == Json(snapshot_id) || snapshot["snapshot-id"] != id) continue;
    const std::string operation = snapshot["summary"]["operation"].text();
    if (operation != "append" && operation != "replace") return true;
    id = snapshot["parent-snapshot-id"];
  }
  return id != Json(snapshot_id);
}

// The last moment before the table lost most of the rows that it still lacks.
std::optional<Loss> find_lost_rows(const std::vector<SnapshotSpan>& before, const Json& source,
                                   std::optional<std::int64_t> rows) {
  for (const SnapshotSpan& span : before | std::views::reverse) {
    if (rows && span.rows > 2 * *rows && may_have_deleted_since(source, span.snapshot_id))
      return Loss{format("went from {} to {}",
                         count_of(static_cast<std::uint64_t>(span.rows.value_or(0)), "row"), *rows),
                  span.until_ms - 1, span.rows.value_or(0)};
  }
  return std::nullopt;
}

}  // namespace

HistoryLink begin_history(Catalog& target, const TableId& id, const CatalogEntry& replica) {
  HistoryEntry entry = HistoryEntry::of_loaded(target, id, replica);
  entry.name.written_ms = entry.name.full_ms = now_ms() - 1;
  entry.name.tag = new_tag();
  Storage storage = target.storage().with(replica.vended);
  return {entry.name.to_string(), store_entry(storage, replica.metadata.string("location"), entry)};
}

std::optional<Loss> loss_by_drop(const CatalogEntry& replica, const std::string& what) {
  return ReplicaRecord::read(replica.metadata).transform([&](const ReplicaRecord& record) {
    return Loss{what, record.source_updated_ms, current_rows(replica.metadata).value_or(0)};
  });
}

// Empty unless the commit continues the base's history.
std::optional<HistoryLink> HistoryWriter::link_of_base(const Json& metadata) {
  if (state_.kind != ReplicaState::Kind::kFollowing || !state_.record || !pair_.target) return std::nullopt;
  const CatalogEntry& base = *pair_.target;
  // A REST commit was cut short between its steps.
  if (state_.record->source_digest.empty()) return std::nullopt;
  const bool moves =
      canonical_path(base.metadata.string("location")) != canonical_path(metadata.string("location"));
  if (moves) {
    note_departure(route_, pair_.names.target, base, std::nullopt);
    return std::nullopt;
  }
  return HistoryName::parse(state_.record->history.entry)
             ? state_.record->history
             : begin_history(route_.target, pair_.names.target, base);
}

void HistoryWriter::describe_time_since(const ReplicaRecord& before, HistoryEntry& entry) {
  entry.previous_until_ms = replaced_at_ms(before, pair_.source);
  const std::int64_t until_ms = entry.previous_until_ms.value_or(before.source_updated_ms + 1);
  std::erase_if(entry.earlier, [&](const SnapshotSpan& span) { return span.until_ms <= until_ms; });
  std::vector<SnapshotSpan> spans{
      {.until_ms = std::max(until_ms, before.source_updated_ms + 1),
       .snapshot_id =
           pair_.target ? pair_.target->metadata.optional_integer("current-snapshot-id").value_or(-1) : -1,
       .rows = pair_.target ? current_rows(pair_.target->metadata) : std::nullopt}};
  spans.append_range(entry.earlier);
  // What a restore takes away was asked for.
  if (entry.restored_ms <= before.source_updated_ms)
    loss_ = find_lost_rows(spans, pair_.source.metadata, entry.rows);
}

void HistoryWriter::add(Json& metadata, bool must_be_full) {
  location_ = metadata.string("location");
  ReplicaRecord record = ReplicaRecord::read(metadata).value_or(ReplicaRecord{});
  HistoryEntry entry = HistoryEntry::describing(metadata, pair_.names.target);
  entry.table = pair_.names.source;
  entry.seen_ms = pair_.loaded.time_ms();
  entry.restored_ms = ReplicaRecord::read(pair_.source.metadata).value_or(ReplicaRecord{}).restored_ms;
  entry.created_ms = time_of_creation(pair_.source);
  if (!pair_.source.is_view()) {
    const std::set<std::int64_t> replicated = snapshot_ids(metadata);
    const bool is_chained =
        pair_.source.metadata["properties"]["serac.digest"].text() == record.source_digest;
    entry.earlier = earlier_spans(pair_.source.metadata, !is_chained);
    std::erase_if(entry.earlier,
                  [&](const SnapshotSpan& span) { return !replicated.contains(span.snapshot_id); });
  }
  if (state_.kind == ReplicaState::Kind::kRecreated && pair_.target &&
      entry.restored_ms <= last_change_ms(pair_.target->metadata))
    loss_ = loss_by_drop(*pair_.target, "was dropped and created anew");

  const std::optional<HistoryLink> link = link_of_base(metadata);
  const HistoryName previous = HistoryName::parse(link ? link->entry : "").value_or(HistoryName{});
  // Names sort in the order of the commits, whatever the clocks say.
  entry.name.written_ms = std::max(now_ms(), previous.written_ms + 1);
  entry.name.tag = new_tag();
  bool is_full = true;
  if (link && state_.record) {
    entry.previous = link->entry;
    describe_time_since(*state_.record, entry);
    is_full = must_be_full || link->bytes_left <= 0 || state_.record->snapshots != record.snapshots ||
              entry.name.written_ms - previous.full_ms > kFullEntryEveryMs;
  }
  entry.name.full_ms = is_full ? entry.name.written_ms : previous.full_ms;
  if (is_full || !pair_.target) {
    entry.metadata = metadata;
    entry.metadata.erase("metadata-log");
    entry.metadata.edit("properties").erase("serac.history");
  } else {
    entry.patch = metadata_patch(pair_.target->metadata, previous.state_ms, metadata);
  }
  const std::int64_t bytes = store_entry(storage_, location_, entry);

  const std::int64_t own_files = link ? link->own_files + 1 : 0;
  record.history = {entry.name.to_string(),
                    is_full || !link ? std::max(bytes, kLeastBytesOfPatches) : link->bytes_left - bytes,
                    own_files};
  record.write(metadata, record.digest);
  starts_anew_ = is_full && link;
  find_old_metadata_files(metadata, own_files);
}

// A REST server has its own rules for the files that it writes.
void HistoryWriter::find_old_metadata_files(const Json& metadata, std::int64_t own_files) {
  if (!pair_.target || route_.target.abilities().builds_metadata) return;
  const std::vector<Json>& log = pair_.target->metadata["metadata-log"].items();
  const std::int64_t with_base = std::ssize(log) + 1;
  for (std::int64_t index = std::max<std::int64_t>(with_base - own_files, 0);
       index < with_base - metadata_log_capacity(metadata); ++index)
    old_metadata_files_.push_back(log[static_cast<std::size_t>(index)].string("metadata-file"));
}

// The first entry after the cutoff follows the state that was current then, which needs its full entry.
Strings HistoryWriter::find_old_entries(std::int64_t cutoff_ms) const {
  const std::vector<HistoryName> names =
      list_history(storage_, location_, route_.resources.pool(), cutoff_ms);
  auto first_kept = std::ranges::upper_bound(names, cutoff_ms, {}, &HistoryName::written_ms);
  if (first_kept == names.begin()) return {};
  if (first_kept == names.end()) --first_kept;
  const std::int64_t full_ms =
      HistoryName::parse(HistoryEntry::read(storage_, location_, *first_kept).previous)
          .value_or(*std::ranges::prev(first_kept, 1, names.begin()))
          .full_ms;
  Strings paths;
  for (const HistoryName& name : names) {
    if (name.written_ms < full_ms) paths.push_back(name.path_in(location_));
  }
  return paths;
}

void HistoryWriter::delete_old_files(std::int64_t grace_ms) {
  const std::string location = canonical_path(location_);
  Strings doomed = old_metadata_files_;
  if (starts_anew_) doomed.append_range(find_old_entries(now_ms() - grace_ms));
  const LinkFence fence(Strings{location});
  std::erase_if(doomed, [&](const std::string& path) { return !fence.holds(path); });
  route_.resources.pool().for_each(
      doomed.size(), [&](std::size_t index) { storage_.at(doomed[index]).remove(doomed[index]); });
  for (const std::string_view folder :
       std::set(std::from_range, doomed | std::views::transform(parent_folder)))
    storage_.at(location_).remove_empty_folder(std::string(folder));
}

}  // namespace serac
