#include "iceberg/updates/table_updates.h"

#include <algorithm>
#include <ranges>

#include "base/error.h"
#include "base/hash.h"
#include "iceberg/metadata.h"
#include "iceberg/metadata_edits.h"
#include "iceberg/schema.h"
#include "iceberg/updates/definitions.h"

namespace serac {
namespace {

constexpr std::int64_t kNoPartitionField = 999;
// Readers reject a log that goes back by more.
constexpr std::int64_t kMaxClockSkewMs = 60'000;

Json blank_table(const Json& updates) {
  std::int64_t version = 2;
  for (const Json& update : updates.items() | std::views::reverse) {
    if (update.string("action") == "upgrade-format-version") version = update.integer("format-version");
  }
  Json metadata =
      Json::parse(R"({"format-version": 0, "last-updated-ms": 0, "last-column-id": 0, "schemas": [],
    "partition-specs": [], "last-partition-id": 999, "sort-orders": [], "properties": {}, "current-snapshot-id": -1,
    "refs": {}, "snapshots": [], "snapshot-log": [], "metadata-log": []})");
  metadata.set("format-version", version);
  return metadata;
}

// Format 1 may leave these out.
Json with_defaults(Json metadata) {
  metadata = with_lists(std::move(metadata));
  std::int64_t last = metadata.optional_integer("last-partition-id").value_or(kNoPartitionField);
  for (Json& spec : metadata.edit("partition-specs").items()) {
    for (std::int64_t id = kNoPartitionField; Json& field : spec.edit("fields").items()) {
      field.set("field-id", field.optional_integer("field-id").value_or(++id));
      last = std::max(last, field.integer("field-id"));
    }
  }
  metadata.set("last-partition-id", last);
  metadata.set("refs", refs_of(metadata));
  return metadata;
}

void refuse_version_3_types(const Json& type) {
  if (type.is_string()) {
    const std::string name = type.string().substr(0, type.string().find('('));
    for (const char* later :
         {"timestamp_ns", "timestamptz_ns", "variant", "unknown", "geometry", "geography"}) {
      if (name == later) fail(Fault::kUsage, "Invalid schema: {} is not supported until v3", name);
    }
    return;
  }
  for (const Json& field : type["fields"].items()) refuse_version_3_types(field["type"]);
  for (const char* part : {"element", "key", "value"}) {
    if (type.has(part)) refuse_version_3_types(type[part]);
  }
}

class TableEditor {
 public:
  TableEditor(Json metadata, std::int64_t time_ms)
      : metadata_(std::move(metadata)),
        time_ms_(std::max(time_ms, metadata_.integer("last-updated-ms") + 1)) {}

  void apply(const Json& update) {
    const std::string& action = update.string("action");
    if (!apply_common_update(metadata_, update) && !change_definitions(action, update) &&
        !change_snapshots(action, update) && !change_attachments(action, update)) {
      fail(Fault::kUsage, "a table has no update called '{}'", action);
    }
  }

  Json finish() {
    if (metadata_["sort-orders"].items().empty()) {
      orders_.add(Json::object({{"fields", Json::array()}}), 0);
      orders_.choose(0);
    }
    if (metadata_["partition-specs"].items().empty()) {
      specs_.add(Json::object({{"fields", Json::array()}}));
      specs_.choose(-1);
    }
    if (version() < 3) std::ranges::for_each(added_schemas_, refuse_version_3_types);
    check_sources(specs_.current(), "partition");
    check_sources(orders_.current(), "sort");
    if (!metadata_.has("table-uuid")) metadata_.set("table-uuid", random_uuid());
    log_main();
    word_for_version();
    return std::move(metadata_);
  }

  const Json& metadata() const { return metadata_; }

 private:
  std::int64_t version() const { return metadata_.integer("format-version"); }
  std::int64_t counter(std::string_view key) const { return metadata_.optional_integer(key).value_or(0); }
  void raise(std::string_view key, std::int64_t value) { metadata_.set(key, std::max(counter(key), value)); }

  bool change_definitions(const std::string& action, const Json& update) {
    if (action == "upgrade-format-version") {
      if (update.integer("format-version") < version())
        fail(Fault::kUsage, "Cannot downgrade v{} table to v{}", version(), update.integer("format-version"));
      metadata_.set("format-version", update.integer("format-version"));
    } else if (action == "add-schema") {
      const auto names = column_names(update["schema"]);
      raise("last-column-id", std::max(names.empty() ? 0 : names.rbegin()->first,
                                       update.optional_integer("last-column-id").value_or(0)));
      if (schemas_.add(update["schema"])) added_schemas_.push_back(update["schema"]);
    } else if (action == "add-spec") {
      add_spec(update["spec"]);
    } else if (action == "add-sort-order") {
      const bool is_unsorted = update["sort-order"]["fields"].items().empty();
      orders_.add(update["sort-order"], is_unsorted ? std::optional(0) : std::nullopt);
    } else if (action == "set-current-schema") {
      schemas_.choose(update.integer("schema-id"));
    } else if (action == "set-default-spec") {
      specs_.choose(update.integer("spec-id"));
    } else if (action == "set-default-sort-order") {
      orders_.choose(update.integer("sort-order-id"));
    } else if (action == "remove-schemas") {
      schemas_.remove(update["schema-ids"]);
    } else if (action == "remove-partition-specs") {
      specs_.remove(update["spec-ids"]);
    } else {
      return false;
    }
    return true;
  }

  void add_spec(Json spec) {
    for (Json& field : spec.edit("fields").items()) {
      if (!field.has("field-id")) field.set("field-id", counter("last-partition-id") + 1);
      raise("last-partition-id", field.integer("field-id"));
    }
    specs_.add(std::move(spec));
  }

  void check_sources(const Json& definition, std::string_view noun) const {
    const auto names = column_names(schemas_.current());
    for (const Json& field : definition["fields"].items()) {
      if (field.has("source-id") && field.string("transform") != "void" &&
          !names.contains(field.integer("source-id")))
        fail(Fault::kUsage, "Cannot find source column for {} field: {}", noun, field.dump());
    }
  }

  bool change_snapshots(const std::string& action, const Json& update) {
    if (action == "add-snapshot") {
      add_snapshot(update["snapshot"]);
    } else if (action == "set-snapshot-ref") {
      set_ref(update);
    } else if (action == "remove-snapshot-ref") {
      remove_ref(metadata_, update.string("ref-name"));
    } else if (action == "remove-snapshots") {
      std::set<std::int64_t> ids;
      for (const Json& id : update["snapshot-ids"].items()) ids.insert(id.integer());
      remove_snapshots(metadata_, ids);
    } else {
      return false;
    }
    return true;
  }

  bool has_snapshot(std::int64_t id) const {
    return std::ranges::any_of(metadata_["snapshots"].items(),
                               [&](const Json& one) { return one.integer("snapshot-id") == id; });
  }

  void add_snapshot(const Json& snapshot) {
    const std::int64_t id = snapshot.integer("snapshot-id");
    if (has_snapshot(id)) fail(Fault::kUsage, "Snapshot already exists for id: {}", id);
    const std::int64_t number = snapshot.optional_integer("sequence-number").value_or(0);
    if (version() > 1 && snapshot.has("parent-snapshot-id") && number <= counter("last-sequence-number")) {
      fail(Fault::kConflict, "Cannot add snapshot with sequence number {} older than last sequence number {}",
           number, counter("last-sequence-number"));
    }
    if (version() > 2) {
      if (snapshot.integer("first-row-id") < counter("next-row-id"))
        fail(Fault::kConflict, "Cannot add a snapshot, first-row-id is behind table next-row-id: {}",
             counter("next-row-id"));
      std::int64_t next_row_id = 0;
      if (__builtin_add_overflow(snapshot.integer("first-row-id"), snapshot.integer("added-rows"),
                                 &next_row_id))
        fail(Fault::kUsage, "the row ids of snapshot {} do not fit in 64 bits", id);
      raise("next-row-id", next_row_id);
    }
    raise("last-sequence-number", number);
    added_ms_[id] = snapshot.integer("timestamp-ms");
    metadata_.edit("snapshots").push_back(snapshot);
  }

  void set_ref(const Json& update) {
    const std::string& name = update.string("ref-name");
    const std::int64_t id = update.integer("snapshot-id");
    if (!has_snapshot(id)) fail(Fault::kUsage, "Cannot set {} to unknown snapshot: {}", name, id);
    if (update.string("type") != "branch" && (name == "main" || update.string("type") != "tag"))
      fail(Fault::kUsage, "{} cannot be a {}", name, update.string("type"));
    Json ref = update;
    ref.erase("action");
    ref.erase("ref-name");
    metadata_.edit("refs").set(name, std::move(ref));
    if (name == "main") metadata_.set("current-snapshot-id", id);
  }

  bool change_attachments(const std::string& action, const Json& update) {
    const auto replace = [&](std::string_view list, std::string_view key, const Json& id, const Json& item) {
      std::erase_if(metadata_.edit(list).items(), [&](const Json& present) { return present[key] == id; });
      if (!item.is_null()) metadata_.edit(list).push_back(item);
    };
    for (const std::string_view list : kStatisticsLists) {
      if (action != format("set-{}", list) && action != format("remove-{}", list)) continue;
      replace(list, "snapshot-id", (action.starts_with("set") ? update[list] : update).integer("snapshot-id"),
              update[list]);
      return true;
    }
    if (action != "add-encryption-key" && action != "remove-encryption-key") return false;
    const Json& key = update["encryption-key"];
    replace("encryption-keys", "key-id", (action.starts_with("add") ? key : update).string("key-id"), key);
    return true;
  }

  // Only the head that the commit leaves was ever current.
  void log_main() {
    const std::int64_t head = metadata_.optional_integer("current-snapshot-id").value_or(-1);
    std::vector<Json>& log = metadata_.edit("snapshot-log").items();
    if (head != -1 && (log.empty() || log.back().integer("snapshot-id") != head)) {
      const std::int64_t previous_ms = log.empty() ? 0 : log.back().integer("timestamp-ms");
      const std::int64_t moved_ms = added_ms_.contains(head) ? added_ms_[head] : time_ms_;
      if (moved_ms > time_ms_ + kMaxClockSkewMs)
        fail(Fault::kUsage, "snapshot {} is dated over a minute ahead of this server's clock", head);
      log.push_back(Json::object({{"timestamp-ms", std::max(moved_ms, previous_ms)}, {"snapshot-id", head}}));
    }
    metadata_.set("last-updated-ms", time_ms_);
  }

  void word_for_version() {
    if (version() == 1) {
      metadata_.set("schema", Json(schemas_.current()));
      metadata_.set("partition-spec", Json(specs_.current()["fields"]));
      metadata_.erase("last-sequence-number");
      return;
    }
    metadata_.erase("schema");
    metadata_.erase("partition-spec");
    raise("last-sequence-number", 0);
    if (version() > 2) raise("next-row-id", 0);
  }

  Json metadata_;
  const std::int64_t time_ms_;
  Definitions schemas_{metadata_, Definitions::kSchemas};
  Definitions specs_{metadata_, Definitions::kSpecs};
  Definitions orders_{metadata_, Definitions::kOrders};
  std::map<std::int64_t, std::int64_t> added_ms_;
  std::vector<Json> added_schemas_;
};

}  // namespace

Json apply_table_updates(const Json& base, const Json& updates, std::int64_t time_ms) {
  const Json start = base.is_null() ? blank_table(updates) : with_defaults(base);
  TableEditor editor(start, time_ms);
  for (const Json& update : updates.items()) editor.apply(update);
  if (!base.is_null() && editor.metadata() == start) return base;
  Json metadata = editor.finish();
  const TableMetadata is_whole(metadata);
  return metadata;
}

Json update_of(std::string_view action, const char* member, Json value) {
  return Json::object({{"action", action}, {member, std::move(value)}});
}

void add_snapshot(Json& metadata, const Json& snapshot, const std::string& branch) {
  metadata = apply_table_updates(metadata,
                                 Json::array({update_of("add-snapshot", "snapshot", snapshot),
                                              ref_update(branch, snapshot.integer("snapshot-id"))}),
                                 snapshot.integer("timestamp-ms"));
}

Json ref_update(const std::string& name, std::int64_t snapshot_id, std::string_view type) {
  return Json::object(
      {{"action", "set-snapshot-ref"}, {"ref-name", name}, {"snapshot-id", snapshot_id}, {"type", type}});
}

}  // namespace serac
