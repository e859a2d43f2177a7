#include "api/router.h"
#include "api/views.h"
#include "base/log.h"
#include "failover/group_job.h"
#include "failover/switch.h"
#include "migrate/job.h"
#include "monitor/monitor.h"
#include "stream/job.h"
#include "stream/stream.h"

namespace serac {
namespace {

Response fail_over(const Call& call) {
  const Yaml body =
      call.read_body({"to", "hard", "validate-only", "if-replicated-through", "accept-missing"});
  SwitchRequest request{body.required("to").text(), body["hard"].boolean(), body["validate-only"].boolean()};
  request.accepts_missing = body["accept-missing"].boolean();
  request.through_ms = time_in(body["if-replicated-through"]);
  const Object object = call.object(failover_group_kind().section);
  const JobSummary job = call.service.job(object)->summary();
  SwitchReport report;
  const auto work = [&](Observer& /*progress*/) {
    report = switch_primary(dynamic_cast<GroupJob&>(*job.job).group(), request);
    return report.to_json();
  };
  Observer silent;
  if (request.validate_only) call.audit.mark_as_preview();
  const Json json =
      request.validate_only
          ? work(silent)
          : call.service.actions().run({object.id, Action::Kind::kSwitch, call.body, call.audit, work});
  call.audit.changes = {format("{} switch to {}", json["mode"].text(), request.to)};
  if (!request.validate_only) {
    log(Severity::kWarning, format("failover {}", name_of(report.status)),
        {{"job", job.id},
         {"to", request.to},
         {"mode", json["mode"]},
         {"epoch", report.epoch},
         {"error", json["error"]}});
    call.service.feed().publish(
        "job", Json::object({{"job", job.id}, {"state", name_of(job.state)}, {"reason", ""}}));
  }
  return report.refusal ? problem(409, *report.refusal, json) : json_response(json);
}

Response reset_migration(const Call& call) {
  const Object object = call.object(migration_kind().section);
  if (!call.read_body({"confirm"})["confirm"].boolean())
    fail(Fault::kUsage,
         "a reset migrates every table again, and copies all its files anew; set 'confirm' to go ahead");
  call.service.job(object)->start({.reset = true});
  return json_response(to_json(object, call.service));
}

Response cut_over_migration(const Call& call) {
  const Object object = call.object(migration_kind().section);
  const Yaml body = call.read_body({"scopes", "confirm"});
  Observer silent;
  const CutOverRequest request{scopes_in(body["scopes"]), !body["confirm"].boolean()};
  if (request.dry_run) call.audit.mark_as_preview();
  return reports_response(cut_over(*call.service.job(object)->job(), request, silent));
}

Response resync_stream(const Call& call) {
  const Object object = call.object(stream_kind().section);
  const std::string table = call.read_body({"table"}).required("table").text();
  call.audit.changes = {table};
  resync_table(call.service.objects().config().job_as<Stream>(object.name, "stream"), table);
  return json_response(to_json(object, call.service));
}

Response forget_slots(const Call& call) {
  const Object object = call.object(stream_kind().section);
  forget_former_slots(*call.service.job(object)->job());
  return json_response(to_json(object, call.service));
}

Response list_monitor_events(const Call& call) {
  PageRequest request = call.page({{"namespace", "namespace"}, {"table_name", "table_name"}});
  request.filters["job"] = call.object(monitor_kind().section).id;
  request.is_by_time = true;
  return json_response(call.service.database().page("events", request));
}

}  // namespace

void add_kind_routes(Router& router) {
  router.add("POST /api/v1/failover-groups/{}/failover", Role::kOperator, fail_over);
  router.add("GET /api/v1/failover-groups/{}/switches", Role::kViewer, [](const Call& call) {
    return json_response(call.service.actions().page(call.object(failover_group_kind().section).id,
                                                     Action::Kind::kSwitch, call.page()));
  });
  router.add("POST /api/v1/migrations/{}/reset", Role::kOperator, reset_migration);
  router.add("POST /api/v1/migrations/{}/cut-over", Role::kOperator, cut_over_migration);
  router.add("POST /api/v1/streams/{}/resync", Role::kOperator, resync_stream);
  router.add("POST /api/v1/streams/{}/forget-slots", Role::kAdmin, forget_slots);
  router.add("GET /api/v1/monitors/{}/events", Role::kViewer, list_monitor_events);
}

}  // namespace serac
