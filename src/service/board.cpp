#include "service/board.h"

#include <algorithm>
#include <ranges>

#include "base/clock.h"

namespace serac {
namespace {

constexpr std::size_t kMostWarnings = 20;
// A poll that has not come back for this long no longer vouches for the tables.
constexpr std::int64_t kLongestSilenceMs = 2 * kMinuteMs;

Json time_or_null(std::int64_t time_ms) { return time_ms > 0 ? Json(time_ms) : Json(); }

}  // namespace

Board::Board(const Json& saved) : continuous_(saved["continuous"] == Json(true)) {
  for (const Json& table : saved["tables"].items()) {
    tables_[table.string("table")] = {
        .state = table.string("state") == "copying" ? "waiting" : table.string("state"),
        .recovery_point_ms = table.optional_integer("recovery_point_ms").value_or(0),
        .first_seen_ms = table.optional_integer("first_seen_ms").value_or(now_ms()),
        .deletion_held = table["deletion_held"] == Json(true),
        .error = table["error"].text()};
  }
}

void Board::begin_run(bool continuous) {
  const std::scoped_lock lock(mutex_);
  for (Table& table : tables_ | std::views::values) {
    table.recovery_point_ms = recovery_point_ms(table);
    table.is_from_earlier_run = true;
  }
  continuous_ = continuous;
  running_ = true;
  polled_ms_ = 0;
  poll_error_.clear();
  warnings_.clear();
}

void Board::end_run(bool looked_at_all) {
  const std::scoped_lock lock(mutex_);
  running_ = false;
  poll_error_.clear();
  if (looked_at_all) std::erase_if(tables_, [](const auto& pair) { return pair.second.is_from_earlier_run; });
  for (Table& table : tables_ | std::views::values) {
    if (table.state == "copying") table.state = "waiting";
  }
}

Board::Table& Board::table_named(const std::string& name) {
  Table& table = tables_.try_emplace(name, Table{.first_seen_ms = now_ms()}).first->second;
  table.is_from_earlier_run = false;
  return table;
}

void Board::warned(const std::string& message) {
  const std::scoped_lock lock(mutex_);
  if (warnings_.size() < kMostWarnings && !std::ranges::contains(warnings_, message))
    warnings_.push_back(message);
}

void Board::queued(const std::string& name) {
  const std::scoped_lock lock(mutex_);
  Table& table = table_named(name);
  table.recovery_point_ms = recovery_point_ms(table);
  if (table.state != "failing" && table.state != "copying") table.state = "waiting";
}

void Board::polled(std::int64_t time_ms, const std::string& error) {
  const std::scoped_lock lock(mutex_);
  poll_error_ = error;
  if (!error.empty()) return;
  if (polled_ms_ == 0)
    std::erase_if(tables_, [](const auto& pair) { return pair.second.is_from_earlier_run; });
  polled_ms_ = time_ms;
}

void Board::vanished(const std::string& name, bool kept) {
  const std::scoped_lock lock(mutex_);
  if (!kept) {
    tables_.erase(name);
    return;
  }
  Table& table = table_named(name);
  table.state = "dropped";
  table.error.clear();
}

void Board::missing(const std::string& name) {
  const std::scoped_lock lock(mutex_);
  Table& table = table_named(name);
  if (table.state == "current") table.state = "waiting";
  if (std::exchange(table.recovery_point_ms, 0) > 0) table.first_seen_ms = now_ms();
}

void Board::planned(const std::string& name, std::uint64_t /*files*/, std::uint64_t bytes) {
  const std::scoped_lock lock(mutex_);
  Table& table = table_named(name);
  table.recovery_point_ms = recovery_point_ms(table);
  if (table.state != "failing") table.state = "copying";
  table.planned_bytes = bytes;
  table.done_bytes = 0;
}

void Board::advanced(const std::string& name, std::uint64_t /*files*/, std::uint64_t bytes) {
  const std::scoped_lock lock(mutex_);
  if (const auto table = tables_.find(name); table != tables_.end()) table->second.done_bytes += bytes;
}

void Board::finished(const TableReport& report) {
  const std::scoped_lock lock(mutex_);
  if (report.type == OperationType::kDrop && report.status == TableStatus::kReplicated) {
    tables_.erase(report.table);
    return;
  }
  Table& table = table_named(report.table);
  table.error = report.error;
  table.warnings = report.warnings;
  table.deletion_held = report.deletion_held;
  table.planned_bytes = table.done_bytes = 0;
  if (report.type == OperationType::kDrop) {
    table.state = "dropped";
  } else if (report.status == TableStatus::kFailed || report.status == TableStatus::kSkipped) {
    table.state = report.status == TableStatus::kFailed ? "failing" : "skipped";
  } else {
    table.state = report.changed_since ? "waiting" : "current";
    table.recovery_point_ms = report.start_ms;
  }
}

std::int64_t Board::recovery_point_ms(const Table& table) const {
  return table.state == "current" ? std::max(table.recovery_point_ms, polled_ms_) : table.recovery_point_ms;
}

std::optional<std::int64_t> Board::lag_ms(const Table& table) const {
  if (table.state == "dropped" || table.state == "skipped" || (!continuous_ && table.state == "current"))
    return std::nullopt;
  const bool is_watched = running_ && poll_error_.empty() && now_ms() - polled_ms_ < kLongestSilenceMs;
  if (table.state == "current" && is_watched) return 0;
  return now_ms() - (table.recovery_point_ms > 0 ? recovery_point_ms(table) : table.first_seen_ms);
}

Json Board::describe(const std::string& name, const Table& table) const {
  return Json::object({{"table", name},
                       {"state", table.state},
                       {"lag_ms", or_null(lag_ms(table))},
                       {"recovery_point_ms", time_or_null(recovery_point_ms(table))},
                       {"planned_bytes", table.planned_bytes},
                       {"done_bytes", table.done_bytes},
                       {"deletion_held", table.deletion_held},
                       {"error", table.error},
                       {"warnings", table.warnings}});
}

std::vector<Json> Board::tables() const {
  const std::scoped_lock lock(mutex_);
  std::vector<Json> list;
  list.reserve(tables_.size());
  for (const auto& [name, table] : tables_) list.push_back(describe(name, table));
  return list;
}

Json Board::summary() const {
  const std::scoped_lock lock(mutex_);
  std::map<std::string, std::int64_t> counts{{"waiting", 0}, {"copying", 0}, {"current", 0},
                                             {"failing", 0}, {"dropped", 0}, {"skipped", 0}};
  std::int64_t held = 0;
  std::optional<std::int64_t> lag;
  std::optional<std::int64_t> recovery_point;
  for (const Table& table : tables_ | std::views::values) {
    ++counts[table.state];
    held += table.deletion_held ? 1 : 0;
    if (table.state == "dropped" || table.state == "skipped") continue;
    lag = std::max(lag, lag_ms(table));
    recovery_point = std::min(recovery_point.value_or(recovery_point_ms(table)), recovery_point_ms(table));
  }
  Json tables = Json::object();
  for (const auto& [state, count] : counts) tables.set(state, count);
  return Json::object({{"tables", std::move(tables)},
                       {"deletions_held", held},
                       {"lag_ms", or_null(lag)},
                       {"recovery_point_ms", time_or_null(recovery_point.value_or(0))},
                       {"polled_ms", time_or_null(polled_ms_)},
                       {"poll_error", poll_error_},
                       {"warnings", warnings_}});
}

Json Board::to_saved() const {
  const std::scoped_lock lock(mutex_);
  Json tables = Json::array();
  for (const auto& [name, table] : tables_) {
    tables.push_back(describe(name, table));
    tables.items().back().set("first_seen_ms", table.first_seen_ms);
  }
  return Json::object({{"tables", std::move(tables)}, {"continuous", continuous_}});
}

}  // namespace serac
