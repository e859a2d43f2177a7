#include "service/history.h"

#include "base/clock.h"
#include "base/error.h"
#include "iceberg/metadata.h"

namespace serac {
namespace {

std::string today() { return format_time(now_ms(), "%Y-%m-%d"); }

}  // namespace

History::History(Database& database, Feed& feed) : database_(database), feed_(feed) {
  best_effort("mark operations as interrupted", [&] {
    database_.execute("UPDATE operations SET status = 'interrupted' WHERE status = 'running'");
  });
}

void History::store(const std::string& job, Operation& operation) {
  std::int64_t id = operation.id;
  database_.transaction([&] {
    if (id == 0) id = begin_operation(job, operation);
    add_transfers(job, id, operation);
    if (operation.report && operation.ended) {
      end_operation(job, id, *operation.report, *operation.ended);
    } else if (operation.ended) {
      database_.update("operations", Json::object({{"id", id}, {"status", "interrupted"}}));
    }
  });
  operation.id = id;
  operation.transfers.clear();
  operation.files = operation.bytes = 0;
  if (!operation.report) return;
  feed_.publish("operation", Json::object({{"job", job},
                                           {"id", id},
                                           {"table", operation.table},
                                           {"status", name_of(operation.report->status)}}));
}

std::int64_t History::begin_operation(const std::string& job, const Operation& operation) {
  const std::string& table = operation.table;
  const std::int64_t id = database_.next_id("operations");
  const std::size_t dot = table.rfind('.');
  database_.insert("operations", {Json::object({{"id", id},
                                                {"job", job},
                                                {"namespace", table.substr(0, dot)},
                                                {"table_name", table.substr(dot + 1)},
                                                {"type", name_of(OperationType::kCommit)},
                                                {"status", "running"},
                                                {"start_ms", operation.started.time_ms()},
                                                {"end_ms", 0},
                                                {"duration_ms", 0},
                                                {"files", 0},
                                                {"bytes", 0},
                                                {"error", ""}})});
  return id;
}

void History::add_transfers(const std::string& job, std::int64_t id, const Operation& operation) {
  if (operation.files == 0) return;
  std::vector<Json> rows;
  rows.reserve(operation.transfers.size());
  for (const FileTransfer& one : operation.transfers) {
    rows.push_back(Json::object({{"id", database_.next_id("transfers")},
                                 {"operation_id", id},
                                 {"source", one.from},
                                 {"target", one.to},
                                 {"bytes", one.bytes},
                                 {"start_ms", one.start_ms},
                                 {"duration_ms", one.duration_ms}}));
  }
  database_.insert("transfers", rows);
  database_.execute("UPDATE operations SET files = files + ?, bytes = bytes + ? WHERE id = ?",
                    {std::to_string(operation.files), std::to_string(operation.bytes), std::to_string(id)});
  add_to_totals(job, 0, 0, operation.files, operation.bytes);
}

void History::end_operation(const std::string& job, std::int64_t id, const TableReport& report,
                            const Moment& end) {
  database_.update("operations",
                   Json::object({{"id", id},
                                 {"type", name_of(report.type)},
                                 {"status", name_of(report.status)},
                                 {"start_ms", report.started.time_ms()},
                                 {"end_ms", report.started.time_ms(end) + report.started.age_ms(end)},
                                 {"duration_ms", report.started.age_ms(end)},
                                 {"error", report.error}}));
  add_to_totals(job, 1, report.status == TableStatus::kFailed ? 1 : 0, 0, 0);
}

void History::add_to_totals(const std::string& job, int operations, int failures, std::uint64_t files,
                            std::uint64_t bytes) {
  database_.execute(
      "INSERT INTO totals VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (job, day) DO UPDATE SET "
      "operations = totals.operations + excluded.operations, failures = totals.failures + excluded.failures, "
      "files = totals.files + excluded.files, bytes = totals.bytes + excluded.bytes",
      {job, today(), std::to_string(operations), std::to_string(failures), std::to_string(files),
       std::to_string(bytes)});
}

void History::add_event(const std::string& job, const TableId& table, const Json& snapshot,
                        const std::function<bool(const TableId&)>& exists) {
  const std::string id = snapshot["snapshot-id"].text();
  for (const Json& row : database_.select("events", "job = ? AND snapshot = ?", {job, id})) {
    // A copy of a table has the same snapshots, and so has a table that was renamed.
    const TableId other{split(row.string("namespace"), '.'), row.string("table_name")};
    if (other.to_string() == table.to_string() || !exists(other)) return;
  }
  const Json event = Json::object({
      {"id", database_.next_id("events")},
      {"job", job},
      {"namespace", namespace_name(table.space)},
      {"table_name", table.name},
      {"snapshot", id},
      {"time_ms", snapshot["timestamp-ms"]},
      {"operation", snapshot["summary"]["operation"].text()},
      {"added_records", summary_count(snapshot, "added-records")},
      {"deleted_records", rows_deleted_by(snapshot)},
      {"added_files", summary_count(snapshot, "added-data-files")},
      {"deleted_files", summary_count(snapshot, "deleted-data-files")},
      {"added_bytes", summary_count(snapshot, "added-files-size")},
      {"deleted_bytes", summary_count(snapshot, "removed-files-size")},
  });
  database_.insert("events", {event});
  feed_.publish("event", event);
}

std::uint64_t History::bytes_today(const std::string& job) {
  const std::vector<Json> rows = database_.select("totals", "job = ? AND day = ?", {job, today()});
  return rows.empty() ? 0 : static_cast<std::uint64_t>(rows[0].integer("bytes"));
}

bool History::forget_before(std::int64_t time_ms) {
  // Ids rise with time, so the oldest rows are found without a scan.
  const auto forget = [&](const char* table, const char* column) {
    return database_
        .execute(format("DELETE FROM {0} WHERE id IN (SELECT id FROM {0} ORDER BY id LIMIT 2000) AND {1} < ?",
                        table, column),
                 {std::to_string(time_ms)})
        .changed;
  };
  const std::int64_t transfers = forget("transfers", "start_ms");
  const std::int64_t others = forget("operations", "start_ms") + forget("events", "time_ms");
  if (forget("checks", "start_ms") > 0)
    database_.execute("DELETE FROM check_results WHERE check_id NOT IN (SELECT id FROM checks)");
  return transfers + others > 0;
}

void History::forget_job(const std::string& job) {
  database_.transaction([&] {
    database_.execute("DELETE FROM transfers WHERE operation_id IN (SELECT id FROM operations WHERE job = ?)",
                      {job});
    database_.execute("DELETE FROM check_results WHERE check_id IN (SELECT id FROM checks WHERE job = ?)",
                      {job});
    for (const char* table : {"operations", "totals", "events", "checks", "actions", "jobs"})
      database_.execute(format("DELETE FROM {} WHERE job = ?", table), {job});
  });
}

}  // namespace serac
