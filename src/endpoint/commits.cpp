#include <algorithm>

#include "base/hash.h"
#include "base/retry.h"
#include "catalog/hadoop/table_folder.h"
#include "endpoint/entries.h"
#include "endpoint/site_guard.h"
#include "endpoint/unconfirmed.h"
#include "iceberg/metadata.h"
#include "iceberg/metadata_edits.h"
#include "iceberg/updates/new_table.h"
#include "iceberg/updates/requirements.h"
#include "iceberg/updates/table_updates.h"
#include "iceberg/updates/view_updates.h"
#include "replicate/record.h"
#include "storage/path.h"
#include "table/claim.h"

namespace serac {
namespace {

constexpr int kMostAttempts = 6;

// Java's callers expect this type of a view that is not valid.
Json draft_view(const Json& request, const std::string& location) {
  try {
    return new_view(request, location, now_ms());
  } catch (const Error& error) {
    if (error.fault() != Fault::kUsage) throw;
    throw ProtocolError(400, "IllegalArgumentException", error.what());
  }
}

// One table's or view's way into the primary catalog.
class Commit {
 public:
  Commit(const Exchange& exchange, const Roles& roles, TableId id)
      : exchange_(exchange),
        roles_(roles),
        catalog_(roles.primary.catalog()),
        guard_(exchange.group.config(), roles),
        id_(std::move(id)) {}

  // Writes nothing.
  Json draft() const {
    const Properties space = check_new_name();
    const Json& request = exchange_.body;
    Json wanted = request;
    wanted.set("properties",
               overlay(overlay(catalog_properties("default"), request["properties"].properties()),
                       catalog_properties("override")));
    const std::string location =
        request.has("location") ? request.string("location") : default_location(space);
    Json metadata = exchange_.is_view ? draft_view(wanted, location) : new_table(wanted, location, now_ms());
    keep_own_properties({}, metadata);
    guard_.inspect({}, metadata, catalog_.storage());
    return metadata;
  }

  CatalogEntry create(Json metadata) {
    try {
      return store(nullptr, std::move(metadata));
    } catch (const Error& error) {
      if (error.fault() == Fault::kConflict) require_free_name(catalog_, id_, exchange_.is_view);
      throw;
    }
  }

  CatalogEntry adopt(const std::string& location) {
    guard_.require_own(location);
    const std::optional<CatalogEntry> base =
        exchange_.body["overwrite"] == Json(true) ? catalog_.load(id_) : std::nullopt;
    if (!base || base->is_view() != exchange_.is_view) check_new_name();
    if (!catalog_.storage().stat(location)) fail(Fault::kUsage, "{} does not exist", location);
    CatalogEntry entry = read_entry(catalog_.storage(), location);
    if (entry.is_view() != exchange_.is_view)
      fail(Fault::kUsage, "{} describes a {}", location, entry.is_view() ? "view" : "table");
    guard_.inspect({}, entry.metadata, catalog_.storage());
    if (!catalog_.abilities().replace_table) return store(base ? &*base : nullptr, std::move(entry.metadata));
    catalog_.register_entry(id_, base ? &*base : nullptr, entry);
    return entry;
  }

  CatalogEntry update() {
    // This process's writers need not race each other for the catalog.
    const Claim claim = wait_for_claim("endpoint " + owner_fingerprint(catalog_, id_));
    const Json& requirements = exchange_.body["requirements"];
    for (int attempts = 1;; ++attempts) {
      std::optional<CatalogEntry> base;
      if (requires_creation(requirements) && !exchange_.is_view) {
        base = catalog_.load(id_);
        if (!base || base->is_view()) check_new_name();
      } else {
        base = existing_entry(catalog_, id_, exchange_.is_view);
      }
      const Json none;
      const Json& before = base ? base->metadata : none;
      check_requirements(before, requirements);
      Json after = (exchange_.is_view ? apply_view_updates : apply_table_updates)(
          before, exchange_.body["updates"], now_ms());
      keep_own_properties(before, after);
      if (base && after == before) return std::move(*base);
      guard_.inspect(
          before, after,
          catalog_.storage().with_defaults(base ? base->storage_properties
                                                : catalog_.storage_properties_to_create(id_, after)));
      try {
        replaced = std::move(base);
        return store(replaced ? &*replaced : nullptr, std::move(after));
      } catch (const Error& error) {
        if (error.fault() != Fault::kConflict || attempts == kMostAttempts) throw;
      }
      RetryPolicy{.first_wait_seconds = 0.02}.wait_before_retry(attempts);
    }
  }

  std::optional<CatalogEntry> replaced;  // By update().

 private:
  // Returns the namespace's properties.
  Properties check_new_name() const {
    Properties space = existing_namespace(catalog_, id_.space);
    require_acceptable(roles_, id_, exchange_.is_view);
    require_free_name(catalog_, id_, exchange_.is_view);
    return space;
  }

  Properties catalog_properties(std::string_view kind) const {
    const std::string prefix = cat("{}-{}.", exchange_.is_view ? "view" : "table", kind);
    Properties found;
    for (const auto& [key, value] : roles_.primary.config().properties) {
      if (key.starts_with(prefix)) found[key.substr(prefix.size())] = value;
    }
    return found;
  }

  std::string default_location(const Properties& space) const {
    if (auto fixed = catalog_.fixed_location(id_)) return std::move(*fixed);
    const auto below = [](const std::string& folder, std::string name) {
      std::ranges::replace(name, '/', '_');
      return join_path(folder, name.starts_with('.') ? '_' + name : name);
    };
    std::string folder = find_property(space, {"location"}).value_or("");
    if (folder.empty() || !guard_.is_own(folder))
      folder = std::ranges::fold_left(id_.space, roles_.primary.config().warehouse.location, below);
    const std::string location = below(folder, id_.name);
    // A table that was dropped or renamed may have left its files there.
    bool is_free = false;
    failure_of([&] { is_free = catalog_.storage().list(location).empty(); });
    return is_free ? location : cat("{}-{}", location, random_uuid().substr(0, 8));
  }

  // Replication goes by these, so they are not the client's to copy, change or remove.
  static void keep_own_properties(const Json& before, Json& after) {
    Json properties = Json::object();
    for (const auto& [key, value] : after["properties"].members()) {
      if (!key.starts_with(kRecordPrefix)) properties.set(key, value);
    }
    for (const auto& [key, value] : before["properties"].members()) {
      if (key.starts_with(kRecordPrefix)) properties.set(key, value);
    }
    if (!properties.members().empty() || after.has("properties"))
      after.set("properties", std::move(properties));
  }

  CatalogEntry store(const CatalogEntry* base, Json metadata) {
    if (const auto fixed = catalog_.fixed_location(id_);
        fixed && canonical_path(*fixed) != canonical_path(metadata.string("location")))
      fail(Fault::kUsage, "in a hadoop catalog this table's location is {}", *fixed);
    CatalogEntry entry{catalog_.commit(id_, base, metadata), std::move(metadata)};
    if (catalog_.abilities().builds_metadata) {
      if (const auto failure = failure_of([&] { entry = load_existing(catalog_, id_); }))
        fail(Fault::kCommitUnknown, "the commit was made, and cannot be read back: {}", *failure);
    } else if (!entry.is_view()) {
      continue_metadata_log(entry.metadata, base != nullptr ? base->metadata : Json(),
                            base != nullptr ? base->metadata_location : "");
      if (base != nullptr) failure_of([&] { delete_unlogged_metadata(*base, entry); });
    }
    return entry;
  }

  void delete_unlogged_metadata(const CatalogEntry& base, const CatalogEntry& entry) {
    // With shared data, a secondary that lags may still point at one.
    if (to_lower(entry.metadata["properties"]["write.metadata.delete-after-commit.enabled"].text()) !=
            "true" ||
        exchange_.group.config().data == DataChoice::kShared)
      return;
    for (const Json& logged : base.metadata["metadata-log"].items()) {
      const std::string& path = logged.string("metadata-file");
      if (!std::ranges::contains(entry.metadata["metadata-log"].items(), logged) && guard_.is_own(path))
        catalog_.storage().at(path).remove(path);
    }
  }

  const Exchange& exchange_;
  const Roles& roles_;
  Catalog& catalog_;
  const SiteGuard guard_;
  const TableId id_;
};

EndpointReply write_entry(const Exchange& exchange, const TableId& id,
                          const std::function<CatalogEntry(Commit&)>& work) {
  exchange.require_covered(id);
  EndpointReply reply;
  const Site* primary = nullptr;
  std::optional<CatalogEntry> before;
  try {
    exchange.group.write([&](const Roles& roles) {
      Commit commit(exchange, roles, id);
      reply = describe_entry(exchange, roles.primary, work(commit));
      primary = &roles.primary;
      before = std::move(commit.replaced);
      return Change{{id}};
    });
  } catch (const Error&) {
    if (before && exchange.group.config().synchronous) note_unconfirmed(exchange, *primary, id, *before);
    throw;
  }
  forget_unconfirmed(exchange, id);
  return reply;
}

}  // namespace

EndpointReply create_entry(const Exchange& exchange) {
  const TableId id{exchange.id.space, exchange.body.string("name")};
  if (exchange.body["stage-create"] != Json(true))
    return write_entry(exchange, id, [](Commit& commit) { return commit.create(commit.draft()); });
  exchange.require_covered(id);
  const Roles roles = exchange.group.roles();
  return describe_entry(exchange, roles.primary, {.metadata = Commit(exchange, roles, id).draft()});
}

EndpointReply register_entry(const Exchange& exchange) {
  return write_entry(exchange, {exchange.id.space, exchange.body.string("name")},
                     [&](Commit& commit) { return commit.adopt(exchange.body.string("metadata-location")); });
}

EndpointReply commit_entry(const Exchange& exchange) {
  return write_entry(exchange, exchange.id, [](Commit& commit) { return commit.update(); });
}

}  // namespace serac
