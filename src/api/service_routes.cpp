#include "api/router.h"
#include "service/metrics.h"

namespace serac {

void add_service_routes(Router& router) {
  router.add("GET /metrics", Role::kViewer, [](const Call& call) {
    return Response{200, render_metrics(call.service), "text/plain; version=0.0.4"};
  });
  router.add("GET /api/v1/session", Role::kViewer, [](const Call& call) {
    return Response::json(Json::object({{"name", call.caller.name},
                                        {"role", name_of(call.caller.role)},
                                        {"expires_ms", call.caller.expires_ms}}));
  });
  router.add("GET /api/v1/status", Role::kViewer, [](const Call& call) {
    return Response::json(Json::object({{"version", SERAC_VERSION},
                                        {"time_ms", now_ms()},
                                        {"jobs", Json::array(call.service.describe_jobs())},
                                        {"samples", call.service.samples()}}));
  });

  router.add("GET /api/v1/tokens", Role::kAdmin, [](const Call& call) {
    return Response::json(Json::object({{"items", call.service.tokens().list()}}));
  });
  router.add("POST /api/v1/tokens", Role::kAdmin,
             [](const Call& call) { return Response::json(call.service.tokens().create(call.body), 201); });
  router.add("DELETE /api/v1/tokens/{}", Role::kAdmin, [](const Call& call) {
    call.service.tokens().remove(call.id());
    return Response{.status = 204};
  });
  router.add("GET /api/v1/audit", Role::kAdmin, [](const Call& call) {
    return Response::json(call.service.database().page("audit", call.page({{"actor", "actor"}})));
  });
}

}  // namespace serac
