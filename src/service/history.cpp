#include "service/history.h"

#include "base/clock.h"
#include "base/error.h"

namespace serac {
namespace {

std::string today() { return format_time(now_ms(), "%Y-%m-%d"); }

}  // namespace

History::History(Database& database, Feed& feed) : database_(database), feed_(feed) {
  interrupt_operations("");
}

void History::interrupt_operations(const std::string& job) {
  database_.execute("UPDATE operations SET status = 'interrupted' WHERE status = 'running'" +
                        std::string(job.empty() ? "" : " AND job = ?"),
                    job.empty() ? Strings{} : Strings{job});
}

std::int64_t History::begin_operation(const std::string& job, const std::string& table,
                                      std::int64_t start_ms) {
  const std::int64_t id = database_.next_id("operations");
  const std::size_t dot = table.rfind('.');
  database_.insert("operations", {Json::object({{"id", id},
                                                {"job", job},
                                                {"namespace", table.substr(0, dot)},
                                                {"table_name", table.substr(dot + 1)},
                                                {"type", name_of(OperationType::kCommit)},
                                                {"status", "running"},
                                                {"start_ms", start_ms},
                                                {"end_ms", 0},
                                                {"duration_ms", 0},
                                                {"files", 0},
                                                {"bytes", 0},
                                                {"error", ""}})});
  return id;
}

void History::add_transfers(const std::string& job, std::int64_t operation,
                            const std::vector<FileTransfer>& transfers) {
  if (transfers.empty()) return;
  std::vector<Json> rows;
  std::uint64_t bytes = 0;
  for (const FileTransfer& one : transfers) {
    rows.push_back(Json::object({{"id", database_.next_id("transfers")},
                                 {"operation_id", operation},
                                 {"source", one.from},
                                 {"target", one.to},
                                 {"bytes", one.bytes},
                                 {"start_ms", one.start_ms},
                                 {"duration_ms", one.duration_ms}}));
    bytes += one.bytes;
  }
  database_.transaction([&] {
    database_.insert("transfers", rows);
    database_.execute("UPDATE operations SET files = files + ?, bytes = bytes + ? WHERE id = ?",
                      {std::to_string(rows.size()), std::to_string(bytes), std::to_string(operation)});
    add_to_totals(job, 0, 0, rows.size(), bytes);
  });
}

void History::end_operation(const std::string& job, std::int64_t operation, const TableReport& report) {
  const std::int64_t end_ms = now_ms();
  database_.update("operations", Json::object({{"id", operation},
                                               {"type", name_of(report.type)},
                                               {"status", name_of(report.status)},
                                               {"start_ms", report.start_ms},
                                               {"end_ms", end_ms},
                                               {"duration_ms", end_ms - report.start_ms},
                                               {"error", report.error}}));
  add_to_totals(job, 1, report.status == TableStatus::kFailed ? 1 : 0, 0, 0);
  feed_.publish(
      "operation",
      Json::object(
          {{"job", job}, {"id", operation}, {"table", report.table}, {"status", name_of(report.status)}}));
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

void History::add_event(const std::string& job, const TableId& table, const Json& snapshot) {
  const std::string id = snapshot["snapshot-id"].text();
  if (!database_.select("events", "job = ? AND snapshot = ?", {job, id}).empty()) return;
  const auto count = [&](const char* key) {
    return parse_integer(snapshot["summary"][key].text()).value_or(0);
  };
  const Json event = Json::object({
      {"id", database_.next_id("events")},
      {"job", job},
      {"namespace", namespace_name(table.space)},
      {"table_name", table.name},
      {"snapshot", id},
      {"time_ms", snapshot["timestamp-ms"]},
      {"operation", snapshot["summary"]["operation"].text()},
      {"added_records", count("added-records")},
      {"deleted_records",
       count("deleted-records") + count("added-position-deletes") + count("added-equality-deletes")},
      {"added_files", count("added-data-files")},
      {"deleted_files", count("deleted-data-files")},
      {"added_bytes", count("added-files-size")},
      {"deleted_bytes", count("removed-files-size")},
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
        .execute(cat("DELETE FROM {0} WHERE id IN (SELECT id FROM {0} ORDER BY id LIMIT 2000) AND {1} < ?",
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
    for (const char* table : {"operations", "totals", "events", "checks", "jobs"})
      database_.execute(cat("DELETE FROM {} WHERE job = ?", table), {job});
  });
}

}  // namespace serac
