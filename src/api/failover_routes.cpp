#include "api/router.h"
#include "config/yaml.h"
#include "failover/switch.h"

namespace serac {
namespace {

Response fail_over(const Call& call) {
  const Yaml body = Yaml::from_json(call.body, "the request");
  body.allow_only({"to", "hard", "validate-only", "if-replicated-through"});
  SwitchRequest request{body.required("to").text(), body["hard"].boolean(), body["validate-only"].boolean()};
  if (const Yaml& time = body["if-replicated-through"]; time.is_set()) {
    request.through_ms = parse_utc_time(time.text());
    if (!request.through_ms) time.complain(cat("'{}' is no time like 2026-01-31T12:00:00Z", time.text()));
  }
  const std::shared_ptr<Job> job =
      call.service.job(call.service.objects().get("failover-groups", call.parts[0]));
  const Json report = job->switch_primary(request);
  if (report.string("status") != "refused") return Response::json(report);
  Response refusal = Response::problem(409, report.string("error"));
  Json problem = Json::parse(refusal.body);
  problem.set("report", report);
  refusal.body = problem.dump();
  return refusal;
}

}  // namespace

void add_failover_routes(Router& router) {
  router.add("POST /api/v1/failover-groups/{}/failover", Role::kOperator, fail_over);
}

}  // namespace serac
