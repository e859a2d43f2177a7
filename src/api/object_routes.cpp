#include <memory>
#include <mutex>

#include "api/router.h"
#include "config/document.h"

namespace serac {
namespace {

// RFC 7396.
Json merged(Json object, const Json& patch) {
  if (!patch.is_object()) return patch;
  if (!object.is_object()) object = Json::object();
  for (const auto& [key, value] : patch.members()) {
    if (value.is_null()) {
      object.erase(key);
    } else {
      object.set(key, merged(object[key], value));
    }
  }
  return object;
}

void add_kind(Router& router, std::string_view kind) {
  // Whoever may change an address can have the stored secrets sent there; a group can vend them.
  const Role writer =
      kind == "warehouses" || kind == "catalogs" || kind == "streams" || kind == "failover-groups"
          ? Role::kAdmin
          : Role::kOperator;
  const auto named = [kind](const Call& call) { return call.service.objects().get(kind, call.parts[0]); };
  const auto save = [kind](const Call& call, const Json& body, const std::string& id) {
    call.refuse_inline_warehouses(kind);
    return Response::json(call.service.describe(call.service.save(kind, body, id)), id.empty() ? 201 : 200);
  };

  router.add(cat("GET /api/v1/{}", kind), Role::kViewer, [kind](const Call& call) {
    Json items = Json::array();
    for (const Object& object : call.service.objects().list(kind))
      failure_of([&] { items.push_back(call.service.describe(object)); });
    return Response::json(Json::object({{"items", std::move(items)}}));
  });
  router.add(cat("POST /api/v1/{}", kind), writer,
             [=](const Call& call) { return save(call, call.body, ""); });
  router.add(cat("GET /api/v1/{}/{{}}", kind), Role::kViewer,
             [=](const Call& call) { return Response::json(call.service.describe(named(call))); });
  // A patch is made on what it read, so nothing may change that meanwhile.
  const auto editing = std::make_shared<std::mutex>();
  router.add(cat("PUT /api/v1/{}/{{}}", kind), writer, [=](const Call& call) {
    const std::scoped_lock lock(*editing);
    return save(call, call.body, named(call).id);
  });
  router.add(cat("PATCH /api/v1/{}/{{}}", kind), writer, [=](const Call& call) {
    const std::scoped_lock lock(*editing);
    const Object object = named(call);
    return save(call, merged(object.to_json(), call.body), object.id);
  });
  router.add(cat("DELETE /api/v1/{}/{{}}", kind), writer, [=](const Call& call) {
    call.service.remove(named(call), boolean_property(call.query, "keep_slot", false));
    return Response{.status = 204};
  });
}

}  // namespace

void add_object_routes(Router& router) {
  for (const std::string_view kind : kKinds) add_kind(router, kind);
  router.add("POST /api/v1/apply", Role::kAdmin, [](const Call& call) {
    const Json changes = call.service.apply(call.body, boolean_property(call.query, "prune", false),
                                            boolean_property(call.query, "dry_run", false));
    return Response::json(Json::object({{"changes", changes}}));
  });
  router.add("GET /api/v1/export", Role::kViewer,
             [](const Call& call) { return Response::json(call.service.export_document()); });
}

}  // namespace serac
