#include "catalog/rest/rest_catalog.h"

#include "base/hash.h"
#include "base/retry.h"
#include "base/stop.h"
#include "catalog/pointer_catalog.h"
#include "catalog/rest/steps.h"
#include "catalog/rest/updates.h"
#include "iceberg/metadata.h"
#include "iceberg/metadata_edits.h"
#include "storage/path.h"

namespace serac {
namespace {

constexpr int kConflict = 409;

Json identifier_of(const TableId& id) { return Json::object({{"namespace", id.space}, {"name", id.name}}); }

Json commit_request(const CatalogEntry* base, const Json& metadata) {
  const Json none;
  const Json& before = base != nullptr ? base->metadata : none;
  return metadata.has("view-uuid") ? view_commit_request(before, metadata)
                                   : table_commit_request(before, metadata);
}

// Only what reaches files: a server must not set where serac looks for keys or whom it trusts.
bool is_storage_property(std::string_view key) {
  if (key == "gcs.credentials-path" || key == "gcs.use-machine-account") return false;
  return key.starts_with("s3.") || key.starts_with("gcs.") || key.starts_with("adls.") ||
         key == "client.region";
}

std::string location_after(const TableId& id, const RestReply& reply) {
  if (reply.ok()) return reply.body["metadata-location"].text();
  fail(reply.status == kConflict ? Fault::kConflict : Fault::kRefused,
       "the catalog refuses the commit to {}: {}", id.to_string(), reply.complaint());
}

}  // namespace

RestCatalog::RestCatalog(const Properties& properties, Storage storage)
    : client_(properties),
      storage_(std::move(storage)),
      has_storage_credentials_(
          find_property(properties, {"s3.access-key-id", "gcs.oauth2.token", "gcs.credentials-path",
                                     "adls.auth.shared-key.account.key", "adls.sas-token"})
              .has_value()) {}

bool RestCatalog::offers(std::string_view method, std::string_view collection) const {
  return client_.offers(cat("{} namespaces/{{namespace}}/{}", method, collection)).value_or(false);
}

bool RestCatalog::may_register() const {
  return client_.offers("POST namespaces/{namespace}/register").value_or(true);
}

Catalog::Abilities RestCatalog::abilities() const {
  return {.views = can_register(true),
          .rename = client_.offers("POST tables/rename").value_or(true),
          .builds_metadata = true};
}

std::string RestCatalog::path_of(const Namespace& space, std::string_view collection) const {
  return cat("namespaces/{}{}{}", client_.encode(space), collection.empty() ? "" : "/", collection);
}

std::string RestCatalog::path_of(const TableId& id, bool view) const {
  return cat("{}/{}", path_of(id.space, view ? "views" : "tables"), percent_encode(id.name));
}

std::vector<Namespace> RestCatalog::list_namespaces(const Namespace& parent) const {
  std::vector<Namespace> spaces;
  for (const Json& space : client_.get_all(
           parent.empty() ? "namespaces" : "namespaces?parent=" + client_.encode(parent), "namespaces")) {
    // A server without nested namespaces may ignore the parent.
    if (space.items().size() == parent.size() + 1) spaces.push_back(space.strings());
  }
  return spaces;
}

std::optional<Properties> RestCatalog::load_namespace(const Namespace& space) const {
  const Json reply = space.empty() ? Json() : client_.get(path_of(space, ""));
  return reply.is_null() ? std::nullopt : std::optional(reply["properties"].properties());
}

std::vector<Listed> RestCatalog::list(const Namespace& space) const {
  std::vector<Listed> found;
  for (const Json& id : client_.get_all(path_of(space, "tables"), "identifiers"))
    found.push_back({id.string("name")});
  if (!offers("GET", "views")) return found;
  for (const Json& id : client_.get_all(path_of(space, "views"), "identifiers"))
    found.push_back({id.string("name"), ObjectKind::kView});
  return found;
}

Json RestCatalog::fetch(const TableId& id, std::string_view query) const {
  Json reply = client_.get(cat("{}{}", path_of(id, false), query));
  return reply.is_null() && offers("GET", "views") ? client_.get(path_of(id, true)) : reply;
}

std::optional<std::string> RestCatalog::metadata_location(const TableId& id) const {
  const Json reply = fetch(id, "?snapshots=refs");
  return reply.is_null() ? std::nullopt : std::optional(reply.string("metadata-location"));
}

std::optional<CatalogEntry> RestCatalog::load(const TableId& id) const {
  Json reply = fetch(id, "");
  if (reply.is_null()) return std::nullopt;
  CatalogEntry entry{.metadata_location = reply.string("metadata-location"),
                     .storage_properties = lent_properties(reply)};
  entry.metadata = std::move(reply.edit("metadata"));
  return entry;
}

Properties RestCatalog::lent_properties(const Json& reply) const {
  Properties lent = overlay(client_.properties(), reply["config"].properties());
  const Json* best = nullptr;
  for (const Json& credential : reply["storage-credentials"].items()) {
    const std::string prefix = credential["prefix"].text();
    const bool covers = (reply["metadata"]["location"].text() + '/').starts_with(prefix);
    if (best == nullptr || (covers && prefix.size() > (*best)["prefix"].text().size())) best = &credential;
  }
  if (best != nullptr) lent = overlay(std::move(lent), (*best)["config"].properties());
  std::erase_if(lent, [&](const auto& pair) {
    // A lent session token is no use with the user's own keys.
    return !is_storage_property(pair.first) || (has_storage_credentials_ && pair.first == "s3.session-token");
  });
  return lent;
}

void RestCatalog::check_commit(const TableId& /*id*/, const CatalogEntry* base, const Json& metadata) const {
  if (metadata.has("view-uuid") ? base != nullptr : !may_register()) commit_request(base, metadata);
}

std::optional<Json> RestCatalog::next_step(const CatalogEntry* base, const Json& metadata) const {
  if (metadata.has("view-uuid") || (base == nullptr && can_register(false))) return std::nullopt;
  std::optional<Json> step = next_state_towards(base != nullptr ? base->metadata : Json(), metadata);
  // No step is taken on a way that updates cannot finish.
  const bool passable = step && !failure_of([&] {
                          commit_request(base, metadata);
                          commit_request(base, *step);
                        });
  return passable ? step : std::nullopt;
}

void RestCatalog::create_namespace(const Namespace& space, const Properties& properties) {
  const Json request = Json::object({{"namespace", space}, {"properties", properties}});
  // A repeat does no harm: it finds the namespace there.
  const RestReply reply = RetryPolicy{.retries = 5}.run([&] { return client_.post("namespaces", request); });
  if (reply.ok() || reply.status == kConflict || load_namespace(space)) return;
  fail(Fault::kRefused, "the catalog refuses the namespace {}: {}", namespace_name(space), reply.complaint());
}

Properties RestCatalog::storage_properties_to_create(const TableId& id, const Json& metadata) {
  if (has_storage_credentials_ || metadata.has("view-uuid") || is_local_path(metadata.string("location"))) {
    return lent_properties({});
  }
  // A taken name cannot be staged.
  const TableId free{id.space,
                     metadata_location(id) ? cat("{}_{}", id.name, random_uuid().substr(0, 8)) : id.name};
  return lent_properties(stage(free, metadata));
}

Json RestCatalog::stage(const TableId& id, const Json& metadata) {
  const Json schema = schemas_of(metadata).front();
  Json request =
      Json::object({{"name", id.name},
                    {"location", metadata["location"]},
                    {"stage-create", true},
                    {"schema", schema},
                    {"partition-spec", partition_specs_of(metadata).front()},
                    {"properties", Properties{{"format-version", metadata["format-version"].text()}}}});
  try {
    const RestReply reply =
        RetryPolicy{.retries = 2}.run([&] { return client_.post(path_of(id.space, "tables"), request); });
    return reply.ok() ? reply.body : Json();
  } catch (const Error& error) {
    if (error.fault() != Fault::kTransient) throw;
    fail(Fault::kRefused, "the catalog will not begin to create {}: {}", id.to_string(), error.what());
  }
}

RestReply RestCatalog::send_commit(const TableId& id, const CatalogEntry* base, const std::string& path,
                                   const Json& request) {
  // Requirements cover neither properties nor a register, so this narrows the gap for them.
  if (base != nullptr && metadata_location(id) != base->metadata_location) {
    fail(Fault::kConflict, "someone else has just committed to {}", id.to_string());
  }
  throw_if_stopped();
  const StopScope shielded;
  try {
    return client_.post(path, request);
  } catch (const Error& error) {
    if (error.fault() != Fault::kTransient) throw;
    fail(Fault::kCommitUnknown, "cannot tell whether the commit to {} happened: {}", id.to_string(),
         error.what());
  }
}

RestReply RestCatalog::register_file(const TableId& id, const CatalogEntry* base, Json metadata) {
  const bool view = metadata.has("view-uuid");
  const std::string previous = base != nullptr ? base->metadata_location : "";
  if (!view) continue_metadata_log(metadata, base != nullptr ? base->metadata : Json(), previous);
  Storage storage = storage_.with_defaults(base != nullptr ? base->storage_properties
                                                           : storage_properties_to_create(id, metadata));
  Json request = Json::object(
      {{"name", id.name}, {"metadata-location", write_metadata_file(storage, metadata, previous)}});
  if (base != nullptr) request.set("overwrite", true);
  return send_commit(id, base, path_of(id.space, view ? "register-view" : "register"), request);
}

std::string RestCatalog::commit(const TableId& id, const CatalogEntry* base, Json metadata) {
  const bool view = metadata.has("view-uuid");
  if (base == nullptr && can_register(view)) {
    const RestReply reply = register_file(id, nullptr, metadata);
    if (reply.ok() || reply.status == kConflict || view) return location_after(id, reply);
  }
  Json request;
  if (const auto obstacle = failure_of([&] { request = commit_request(base, metadata); })) {
    if (view || !may_register()) throw Error(Fault::kRefused, *obstacle);
    const RestReply reply = register_file(id, base, std::move(metadata));
    if (reply.ok()) return location_after(id, reply);
    fail(Fault::kRefused, "{}; nor can it register the table ({})", *obstacle, reply.complaint());
  }
  if (base == nullptr) stage(id, metadata);
  request.set("identifier", identifier_of(id));
  return location_after(id, send_commit(id, base, path_of(id, view), request));
}

void RestCatalog::rename(const TableId& from, const TableId& to) {
  if (!abilities().rename) return Catalog::rename(from, to);
  const bool view = fetch(from, "?snapshots=refs")["metadata"].has("view-uuid");
  const RestReply reply =
      client_.post(view ? "views/rename" : "tables/rename",
                   Json::object({{"source", identifier_of(from)}, {"destination", identifier_of(to)}}));
  if (reply.ok()) return;
  fail(reply.status == kConflict ? Fault::kConflict : Fault::kRefused, "the catalog will not rename {}: {}",
       from.to_string(), reply.complaint());
}

void RestCatalog::update_namespace(const Namespace& space, const PropertyChanges& changes) {
  Json request = Json::object({{"removals", Json::array()}, {"updates", Json::object()}});
  for (const auto& [key, value] : changes) {
    if (value) request.edit("updates").set(key, *value);
    if (!value) request.edit("removals").push_back(key);
  }
  const RestReply reply = client_.post(path_of(space, "properties"), request);
  if (!reply.ok())
    fail(Fault::kRefused, "the catalog will not change {}: {}", namespace_name(space), reply.complaint());
}

void RestCatalog::drop_namespace(const Namespace& space) {
  const RestReply reply = client_.remove(path_of(space, ""));
  if (!reply.ok())
    fail(Fault::kRefused, "the catalog will not drop {}: {}", namespace_name(space), reply.complaint());
}

void RestCatalog::drop(const TableId& id) {
  const bool view = fetch(id, "?snapshots=refs")["metadata"].has("view-uuid");
  const RestReply reply = client_.remove(path_of(id, view) + (view ? "" : "?purgeRequested=false"));
  if (!reply.ok())
    fail(Fault::kRefused, "the catalog will not drop {}: {}", id.to_string(), reply.complaint());
}

}  // namespace serac
