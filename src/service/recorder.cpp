#include "service/recorder.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/log.h"

namespace serac {
namespace {

constexpr std::size_t kMostTransfersInMemory = 2000;

}  // namespace

Recorder::Recorder(const Json& saved, std::string job, Database& database, History& history)
    : Board(saved), job_(std::move(job)), database_(database), history_(history) {}

void Recorder::warned(const std::string& message) {
  Board::warned(message);
  log(Severity::kWarning, message, {{"job", job_}});
}

void Recorder::planned(const std::string& table, std::uint64_t files, std::uint64_t bytes) {
  Board::planned(table, files, bytes);
  const std::scoped_lock lock(mutex_);
  open_.try_emplace(table, Open{.start_ms = now_ms()});
}

void Recorder::transferred(const std::string& table, const FileTransfer& transfer) {
  bytes_copied += transfer.bytes;
  ++files_copied;
  const std::scoped_lock lock(mutex_);
  Open& operation = open_[table];
  operation.transfers.push_back(transfer);
  if (operation.transfers.size() >= kMostTransfersInMemory) store(table, operation, nullptr);
}

void Recorder::finished(const TableReport& report) {
  Board::finished(report);
  const bool failed = report.status == TableStatus::kFailed;
  const std::scoped_lock lock(mutex_);
  Open operation = std::exchange(open_[report.table], {});
  open_.erase(report.table);
  if (!failed && report.status != TableStatus::kReplicated && operation.start_ms == 0) return;
  ++operations;
  failures += failed ? 1 : 0;
  store(report.table, operation, &report);
  log(failed ? Severity::kError : Severity::kInfo, "operation",
      {{"job", job_}, {"type", name_of(report.type)}, {"report", report.to_json()}});
}

void Recorder::passed(Stage stage, const std::string& table, std::uint64_t changes, std::int64_t source_ms) {
  stages.add(stage, changes, source_ms);
  log(Severity::kInfo, kStageNames.at(std::to_underlying(stage)),
      {{"job", job_},
       {"table", table},
       {"changes", changes},
       {"lag_ms", source_ms > 0 ? Json(now_ms() - source_ms) : Json()}});
}

void Recorder::retained_wal(std::uint64_t bytes, const std::string& warning) {
  if (stages.set_retained_wal(bytes, warning) && !warning.empty())
    log(Severity::kWarning, warning, {{"job", job_}});
}

// History is worth less than replication, which goes on without it.
void Recorder::store(const std::string& table, Open& operation, const TableReport* end) {
  const auto failure = failure_of([&] {
    database_.transaction([&] {
      if (operation.id == 0) operation.id = history_.begin_operation(job_, table, operation.start_ms);
      history_.add_transfers(job_, operation.id, std::exchange(operation.transfers, {}));
      if (end != nullptr) history_.end_operation(job_, operation.id, *end);
    });
  });
  if (failure) log(Severity::kError, "cannot write the history: " + *failure, {{"job", job_}});
}

void Recorder::flush() {
  const std::scoped_lock lock(mutex_);
  for (auto& [table, operation] : open_) {
    if (operation.id == 0 || !operation.transfers.empty()) store(table, operation, nullptr);
  }
}

void Recorder::abandon_operations() {
  flush();
  const std::scoped_lock lock(mutex_);
  open_.clear();
  history_.interrupt_operations(job_);
}

std::uint64_t Recorder::bytes_today() {
  flush();
  return history_.bytes_today(job_);
}

}  // namespace serac
