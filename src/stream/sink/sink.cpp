#include "stream/sink/sink.h"

#include <algorithm>
#include <ranges>

#include "base/error.h"
#include "iceberg/metadata.h"
#include "iceberg/metadata_edits.h"
#include "iceberg/updates/table_updates.h"
#include "iceberg/write/evolution.h"
#include "storage/path.h"
#include "stream/sink/compactor.h"
#include "table/clean_up.h"
#include "table/own_table.h"
#include "table/presence.h"
#include "table/target_links.h"

namespace serac::stream {
namespace {

constexpr const char* kStaging = "staging";
constexpr std::string_view kBranchKey = "serac-stream.branch";
constexpr std::int64_t kMaxStagedSnapshots = 32;
constexpr std::int64_t kMetadataVersionsKept = 50;

// Null if the list has none with that id.
const Json& item_of(const Json& list, std::string_view id_key, std::optional<std::int64_t> id) {
  static const Json kNone;
  const auto found =
      std::ranges::find(list.items(), id, [&](const Json& item) { return item.optional_integer(id_key); });
  return found == list.items().end() ? kNone : *found;
}

const Json& snapshot_of(const Json& metadata, std::optional<std::int64_t> id) {
  return item_of(metadata["snapshots"], "snapshot-id", id);
}

std::optional<std::int64_t> head_of_main(const Json& metadata) {
  const std::optional<std::int64_t> id = metadata.optional_integer("current-snapshot-id");
  return id == -1 ? std::nullopt : id;
}

void tag_main(Json& metadata) {
  const std::optional<std::int64_t> head = head_of_main(metadata);
  head ? metadata.edit("refs").set(kConsistentTag, Json::object({{"snapshot-id", *head}, {"type", "tag"}}))
       : remove_ref(metadata, kConsistentTag);
}

SnapshotEdit edit_between(const FileSet& from, const std::vector<FilePointer>& to, const char* branch,
                          const std::string& position) {
  std::map<std::pair<std::string_view, std::uint64_t>, FilePointer> left;
  for (const FilePointer& file : from.files()) left[{file->path, file->vector.offset}] = file;
  SnapshotEdit edit{.summary = {{std::string(kPositionKey), position}, {std::string(kBranchKey), branch}},
                    .branch = branch};
  for (const FilePointer& file : to) {
    if (left.erase({file->path, file->vector.offset}) == 0) edit.added.push_back(file);
  }
  edit.removed.insert_range(left | std::views::values);
  return edit;
}

void forget_staged_snapshots(Json& metadata) {
  std::set<std::int64_t> obsolete;
  for (const Json& snapshot : metadata["snapshots"].items()) {
    if (snapshot["summary"][kBranchKey].text() == kStaging) obsolete.insert(snapshot.integer("snapshot-id"));
  }
  for (const auto& [name, ref] : metadata["refs"].members()) obsolete.erase(ref.integer("snapshot-id"));
  remove_snapshots(metadata, obsolete);
}

// Iceberg takes only some types for identifier fields.
Strings identifier_of(const Json& schema, const Strings& key) {
  const auto is_unfit = [](const RowColumn& column) { return column.is_list() || column.type.is_real(); };
  return key.empty() || std::ranges::any_of(Shape(schema, key).key_columns(), is_unfit) ? Strings{} : key;
}

}  // namespace

Sink::Sink(const Stream& job, Catalog& catalog, ThreadPool& pool, TableId id, const std::string& source,
           bool overwrite)
    : job_(job),
      catalog_(catalog),
      pool_(pool),
      id_(std::move(id)),
      entry_(load_even_if_lost(catalog, id_)),
      record_{.stream = job.slot, .source = source},
      // The slot has one reader. Topics may have others, whom only a commit shuts out.
      orphans_until_ms_(job.is_from_kafka() ? 0 : now_ms()) {
  if (entry_ && is_lost(entry_)) {
    if (!overwrite) refuse_lost_table(*entry_);
    catalog.drop(id_);
    entry_.reset();
  }
  if (!entry_) return;
  const std::optional<StreamRecord> found = StreamRecord::read(entry_->metadata);
  if (found && found->stream == job.slot && found->source == source) {
    record_ = *found;
    committed_position_ = record_.position;
    metadata_ = entry_->metadata;
    weigh_main();
    return;
  }
  if (!overwrite) {
    fail(Cause::kTargetDiverged,
         "the target holds {} under that name. Nothing was changed; --overwrite replaces it, and keeps it "
         "under a dated name",
         found
             ? format("{} of the stream with slot {}, which holds back its source's log until it is dropped,",
                      found->source, found->stream)
             : "an unrelated table");
  }
  notice_ =
      format("the table that had this name is kept as {}", move_aside(catalog, id_, *entry_).to_string());
  entry_.reset();
}

// Another writer's commit on top of all that was staged stands, as a compaction should.
void Sink::weigh_main() {
  const std::optional<std::int64_t> head = head_of_main(metadata_);
  if (head == record_.published) return;
  const Json& theirs = snapshot_of(metadata_, head);
  const Json* ancestor = &theirs;
  while (!ancestor->is_null() && ancestor->optional_integer("parent-snapshot-id") != record_.published)
    ancestor = &snapshot_of(metadata_, ancestor->optional_integer("parent-snapshot-id"));
  if (ancestor->is_null() || record_.staged != record_.published) {
    notice_ = "another writer has moved main, which the stream sets to its own rows again";
    return;
  }
  if (theirs["summary"]["operation"].text() != "replace")
    notice_ =
        "another writer has changed rows on main, so they may differ from the source's; serac verify tells";
  record_.staged = record_.published = head;
}

const Json& Sink::recorded_schema() const {
  return item_of(metadata_["schemas"], "schema-id", record_.schema_id);
}

std::string Sink::reason_to_reload() const {
  if (metadata_.is_null()) return "it is not in the target";
  if (metadata_.integer("current-schema-id") != record_.schema_id)
    return "another writer has changed its schema";
  if (record_.staged && snapshot_of(metadata_, record_.staged).is_null())
    return "its staged snapshot is gone";
  if (record_.reload == Reload::kNone) return "";
  return record_.reload == Reload::kAll ? "a reload was asked for" : "a repair was asked for";
}

bool Sink::is_main_astray() const { return record_.published != head_of_main(metadata_); }

bool Sink::has_unpublished() const {
  return has_new_rows_ || !purging_.empty() || record_.staged != head_of_main(metadata_);
}

bool Sink::is_outdated() const {
  return catalog_.metadata_location(id_).value_or("") != metadata_location() || has_lost_storage();
}

bool Sink::has_lost_storage() const {
  return entry_ && !catalog_.abilities().builds_metadata && !storage().stat(entry_->metadata_location);
}

Storage Sink::storage() const {
  return entry_ ? catalog_.storage().with(entry_->vended) : catalog_.storage();
}

Json Sink::evolved(const Json& schema, const Strings& key) const {
  const int version = job_.deletes == DeleteChoice::kVectors ? 3 : 2;
  Json next = metadata_;
  if (next.is_null()) {
    const std::string wanted = join_path(job_.target.warehouse.location,
                                         format("{}/{}", join(id_.space, "/"), percent_encode(id_.name)));
    next =
        empty_table(free_location(catalog_, id_, id_.name.starts_with('.') ? wanted + "_" : wanted), version);
  } else if (next.integer("format-version") < version) {
    next = apply_table_updates(
        next, Json::array({update_of("upgrade-format-version", "format-version", version)}), now_ms());
  }
  refuse_links_out_of_target(Strings{job_.target.warehouse.location}, next.string("location"));
  const auto spec = job_.partitioning.find(record_.source);
  evolve_table(next, schema, spec == job_.partitioning.end() ? std::vector<Json>{} : spec->second,
               identifier_of(schema, key));
  return next;
}

void Sink::check(const Json& schema, const Strings& key) const {
  const Json next = evolved(schema, key);
  if (!entry_) check_keeps_history(catalog_, id_, next);
}

void Sink::define(const Json& schema, const Strings& key, Json definition) {
  Json next = evolved(schema, key);
  const bool is_reshaped =
      key != record_.key ||
      std::ranges::any_of(std::array{"format-version", "current-schema-id", "default-spec-id"},
                          [&](const char* member) { return next[member] != metadata_[member]; });
  has_new_definition_ |= is_reshaped || definition != record_.definition;
  record_.definition = std::move(definition);
  if (maker_ && !is_reshaped) return;

  if (is_reshaped) metadata_ = std::move(next);
  record_.key = key;
  record_.schema_id = metadata_.integer("current-schema-id");
  Storage writable = storage_for_writing(catalog_, id_, entry_ ? &*entry_ : nullptr, metadata_);
  auto maker =
      std::make_unique<FileMaker>(metadata_, Shape(current_schema(metadata_), key), std::move(writable));
  if (maker_) maker->succeed(*maker_);
  maker_ = std::move(maker);
  if (!rows_) return;
  for (LiveFile& file : rows_->data | std::views::values) file.key_hashes.reset();
}

bool Sink::purge(const Strings& names) {
  for (const Json& schema : metadata_["schemas"].items()) {
    for (const Json& field : schema["fields"].items()) {
      const std::int64_t id = field.integer("id");
      if (std::ranges::contains(names, field.string("name")) && !record_.purged.contains(id) &&
          !std::ranges::contains(shape().columns, id, &RowColumn::id))
        purging_.insert(id);
    }
  }
  return !purging_.empty();
}

Strings Sink::with_aliases(Strings names) const {
  std::multimap<std::int64_t, std::string> by_id;
  for (const Json& schema : metadata_["schemas"].items()) {
    for (const Json& field : schema["fields"].items())
      by_id.emplace(field.integer("id"), field.string("name"));
  }
  std::set<std::int64_t> ids;
  for (const auto& [id, name] : by_id) {
    if (std::ranges::contains(names, name)) ids.insert(id);
  }
  for (const auto& [id, name] : by_id) {
    if (ids.contains(id) && !std::ranges::contains(names, name)) names.push_back(name);
  }
  return names;
}

void Sink::note(const std::string& key, Json value) {
  has_new_definition_ |= record_.definition[key] != value;
  record_.definition.set(key, std::move(value));
}

const FileSet& Sink::staged_files() {
  if (!staged_) staged_.emplace(metadata_, record_.staged, storage());
  return *staged_;
}

LiveRows& Sink::rows() {
  if (!rows_) rows_.emplace(staged_files().files(), storage());
  return *rows_;
}

void Sink::clear() {
  rows_.emplace();
  staged_.emplace();
  record_.staged.reset();
  record_.reload = Reload::kNone;
  has_new_rows_ = is_cleared_ = true;
}

bool Sink::repair(const RowScan& source) {
  if (!repair_rows(rows(), *maker_, source, pool_)) return false;
  record_.reload = Reload::kNone;
  has_new_rows_ = true;
  return true;
}

bool Sink::apply(const ChangeBatch& batch, const Restorer& restore) {
  if (batch.is_empty()) return false;
  has_new_rows_ = has_applied_since_advance_ = true;
  return apply_batch(batch, rows(), *maker_, pool_, restore);
}

std::map<std::string, std::string> Sink::find_rows(const std::set<std::string>& keys) {
  return stream::find_rows(keys, rows(), *maker_, pool_);
}

void Sink::advance(std::string position) {
  record_.position = std::move(position);
  has_applied_since_advance_ = false;
}

void Sink::stage() {
  if (has_new_rows_) {
    const std::vector<FilePointer> files = rows().settle(*maker_);
    staged_ = staged_files().next(metadata_, edit_between(staged_files(), files, kStaging, record_.position),
                                  maker_->storage);
    record_.staged = staged_->snapshot_id();
    if (std::ssize(metadata_["snapshots"].items()) > job_.snapshots_kept + kMaxStagedSnapshots)
      forget_staged_snapshots(metadata_);
    maker_->hand_over(files);
  }
  commit();
}

// Main has a history of its own, without the staged snapshots, unless it cannot be built upon.
FileSet Sink::base_of_main() {
  // The entries of removed files would keep their bounds.
  if (!purging_.empty()) return {};
  if (is_main_astray()) return staged_files();
  if (main_) return *main_;
  try {
    return {metadata_, record_.published, maker_->storage};
  } catch (const Error& error) {
    if (!is_loss(error.fault())) throw;
    return staged_files();
  }
}

std::vector<FilePointer> Sink::prepare_main() {
  const Rewrite urgent = !purging_.empty() && !is_cleared_     ? Rewrite::kAll
                         : job_.deletes == DeleteChoice::kNone ? Rewrite::kWithDeletes
                                                               : Rewrite::kNone;
  compact(rows(), *maker_, urgent, pool_);
  const std::vector<FilePointer> files = rows().settle(*maker_);
  const FileSet base = base_of_main();
  const SnapshotEdit edit = edit_between(base, files, "main", record_.position);
  staged_ = main_ = base.next(metadata_, edit, maker_->storage);
  record_.staged = record_.published = main_->snapshot_id();
  metadata_.edit("refs").set(
      kStaging, Json::object({{"snapshot-id", metadata_["current-snapshot-id"]}, {"type", "branch"}}));
  forget_staged_snapshots(metadata_);
  purging_.empty() ? expire_old_snapshots(metadata_, job_.snapshots_kept) : finish_purge();
  maker_->hand_over(files);
  return edit.added;
}

void Sink::finish_purge() {
  if (metadata_["refs"].has(kConsistentTag)) move_tag();
  expire_old_snapshots(metadata_, 1);
  record_.purged.merge(std::exchange(purging_, {}));
  for (const auto& [name, ref] : metadata_["refs"].members()) {
    if (ref.optional_integer("snapshot-id") != record_.published)
      warnings_.push_back(format("the {} {} keeps files that hold an excluded column, until it is removed",
                                 ref["type"].text(), name));
  }
}

bool Sink::is_tag_behind() const {
  return metadata_["refs"][kConsistentTag].optional_integer("snapshot-id") != head_of_main(metadata_);
}

void Sink::move_tag() { tag_main(metadata_); }

void Sink::write_record() {
  // An append reads no older file, and would pass for a success.
  if (has_lost_storage()) fail(Fault::kConflict, "{} is gone", metadata_location());
  mark_as_own(metadata_, catalog_, id_, kMetadataVersionsKept);
  record_.write(metadata_);
}

void Sink::commit() {
  write_record();
  adopt(commit_own_table(catalog_, maker_->storage, id_, entry_ ? &*entry_ : nullptr, metadata_));
}

void Sink::commit_all(Catalog& catalog, const std::vector<Sink*>& sinks, ThreadPool& pool) {
  std::vector<TableCommit> commits(sinks.size());
  pool.for_each(sinks.size(), [&](std::size_t index) {
    Sink& sink = *sinks[index];
    if (!sink.entry_) fail(Fault::kFailed, "{} is not in the catalog yet", sink.id_.to_string());
    sink.write_record();
    TableCommit& one = commits[index] = {sink.id_, &*sink.entry_, sink.metadata_};
    if (one.metadata["refs"].has(kConsistentTag)) tag_main(one.metadata);
    prepare_own_commit(sink.maker_->storage, *one.base, one.metadata);
  });
  catalog.commit_all(commits);
}

void Sink::load_committed() {
  CatalogEntry committed = load_existing(catalog_, id_);
  const auto is_same = [&](const char* member) { return committed.metadata[member] == metadata_[member]; };
  if (!is_same("current-snapshot-id") || !is_same("current-schema-id") ||
      StreamRecord::read(committed.metadata).value_or(StreamRecord{}).reload != record_.reload)
    fail(Fault::kConflict, "someone else has just committed to {}", id_.to_string());
  adopt(std::move(committed));
}

void Sink::adopt(CatalogEntry committed) {
  metadata_ = committed.metadata;
  const bool is_vended = committed.vended.vendor != nullptr;
  entry_ = std::move(committed);
  // Credentials that a catalog vends run out.
  if (is_vended) maker_->storage = storage();
  committed_position_ = record_.position;
  orphans_until_ms_ = now_ms();
  has_new_rows_ = has_new_definition_ = is_cleared_ = false;
}

bool Sink::has_files_to_clean_up() const { return entry_ && has_clean_up_notes(storage(), entry_->metadata); }

void Sink::clean_up() {
  if (!entry_) return;
  // Most of what a busy table has ever written is obsolete, so no share of it is a sign of trouble.
  Retention retention = job_.retention;
  retention.max_percent = 100;
  serac::clean_up(catalog_, id_, *entry_, retention, pool_);
  remove_orphans(catalog_, id_, *entry_, std::min(orphans_until_ms_, now_ms() - retention.grace_ms), pool_);
}

}  // namespace serac::stream
