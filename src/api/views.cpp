#include "api/views.h"

#include <ranges>

#include "config/secrets.h"

namespace serac {
namespace {

Json status_to_json(const JobSummary& job) {
  const JobStatus::Summary& status = job.status;
  Json tables = Json::object();
  for (const auto& [state, count] : std::views::zip(kTableStateNames, status.counts))
    tables.set(state, count);
  Json losses = Json::array();
  for (const auto& [table, loss] : status.losses)
    losses.items().emplace_back(loss.to_json()).set("table", table);
  Json json = Json::object({{"state", name_of(job.state)},
                            {"reason", job.reason},
                            {"tables", std::move(tables)},
                            {"deletions_held", status.deletions_held},
                            {"faults", status.faults},
                            {"losses", std::move(losses)},
                            {"lag_ms", or_null(status.lag_ms)},
                            {"recovery_point_ms", or_null(status.recovery_point_ms)},
                            {"polled_ms", or_null(status.polled_ms)},
                            {"poll_error", status.poll_error ? status.poll_error->what() : ""},
                            {"warnings", status.warnings},
                            {"last_check", job.last_check ? job.last_check->to_row() : Json()}});
  if (job.next_run_ms) json.set("next_run_ms", *job.next_run_ms);
  if (job.overdue_since_ms) json.set("overdue_since_ms", *job.overdue_since_ms);
  add_error_code(json,
                 job.state == JobState::kFailed ? Error(job.reason_kind, job.reason) : status.poll_error);
  job.job->describe(json);
  return json;
}

}  // namespace

Json to_json(const JobSummary& job) {
  return Json::object({{"id", job.id},
                       {"name", job.name},
                       {"kind", job.kind->section.name},
                       {"status", status_to_json(job)}});
}

Json to_json(const JobStatus::Row& row) {
  Json json = Json::object({{"table", row.table},
                            {"state", kTableStateNames.at(std::to_underlying(row.state))},
                            {"lag_ms", or_null(row.lag_ms)},
                            {"recovery_point_ms", or_null(row.recovery_point_ms)},
                            {"planned_bytes", row.planned_bytes},
                            {"done_bytes", row.done_bytes},
                            {"deletion_held", row.deletion_held},
                            {"error", row.error ? row.error->what() : ""},
                            {"warnings", row.warnings}});
  add_error_code(json, row.error);
  return json;
}

Json to_json(const Object& object, const Service& service) {
  Json json = Json::object({{"id", object.id}, {"name", object.name}, {"revision", object.revision}});
  for (const auto& [key, value] : with_secrets_hidden(object.fields, object.section->fields).members())
    json.set(key, value);
  if (object.section->read) json.set("status", status_to_json(service.summarize(*service.job(object))));
  return json;
}

}  // namespace serac
