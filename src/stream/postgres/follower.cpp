#include "stream/postgres/follower.h"

#include <algorithm>
#include <deque>
#include <mutex>
#include <ranges>

#include <limits>
#include "base/stop.h"
#include "stream/postgres/decoder.h"
#include "stream/postgres/load.h"
#include "stream/postgres/log_reader.h"
#include "stream/postgres/restore.h"
#include "stream/postgres/review.h"
#include "stream/postgres/slot.h"

namespace serac::stream::postgres {
namespace {

constexpr int kMostLoadsPerRun = 6;
constexpr std::int64_t kNever = std::numeric_limits<std::int64_t>::max();

using Essence = std::map<std::string, Json>;  // By table.

// Any difference calls for a new session. A new file alone comes of a truncation, which is in the log.
Essence essence_of(std::vector<SourceTable> tables) {
  Essence essence;
  for (SourceTable& table : tables) {
    for (Leaf& leaf : table.leaves) leaf.file.clear();
    essence[table.name] = Json::array({table.refusal, define_table(table)});
  }
  return essence;
}

std::int64_t root_of(std::int64_t leaf, const std::vector<SourceTable>& tables) {
  const auto found = std::ranges::find_if(tables, [&](const SourceTable& table) {
    return std::ranges::contains(table.leaves, leaf, &Leaf::oid);
  });
  return found == tables.end() ? 0 : found->oid;
}

std::string reason_to_reload(const Sink& sink, const Review& review, Lsn confirmed, Lsn end) {
  if (std::string reason = sink.reason_to_reload(); !reason.empty()) return reason;
  if (!review.reason_to_reload.empty()) return review.reason_to_reload;
  const Lsn position = parse_lsn(sink.record().position);
  if (position < confirmed)
    return cat("it stands at {}, and the slot has the changes only from {}", lsn_text(position),
               lsn_text(confirmed));
  return position > end ? "it is ahead of the server's log" : "";
}

// A session lasts while the tables and their definitions stay as they are. It reads the log from
// where the table that is furthest behind stands, so whatever goes wrong, the answer is a new one.
class Follower {
 public:
  explicit Follower(Conveyor& conveyor) : conveyor_(conveyor), job_(conveyor.job) {
    conveyor.reloads_damaged = true;
  }

  bool run_session() {
    try {
      if (!connection_) connect();
      if (load_ && load_->is_done()) end_load();
      if (!prepare()) return false;
      if (!load_ || !conveyor_.is_once) return read_log();
      while (!load_->is_done()) sleep_seconds(0.005);
      return false;
    } catch (const Error&) {
      // The lock goes with the connection.
      load_.reset();
      connection_.reset();
      throw;
    }
  }

 private:
  void connect() {
    connection_ = std::make_unique<Connection>(job_.postgres);
    for (const std::string& warning : check_server(*connection_)) conveyor_.observer.warned(warning);
    lock_stream(*connection_, job_);
  }

  // False if it must wait for a load that has lost its ground.
  bool prepare() {
    const Lsn confirmed = ensure_slot(*connection_, job_).confirmed;
    const std::map<std::string, std::string> failures = update_publication();
    std::set<TableId> ids;
    for (const SourceTable& table : tables_) ids.insert(table.target);
    const auto is_orphan = [&](const Lane& lane) { return lane.is_held && !ids.contains(lane.id); };
    if (std::ranges::any_of(conveyor_.lanes | std::views::values, is_orphan)) {
      load_.reset();
      return false;
    }
    conveyor_.keep_only(ids);
    std::erase_if(reasons_, [&](const auto& pair) { return !ids.contains(pair.first); });
    if (tables_.empty()) conveyor_.observer.warned("no table of the source matches 'tables'");

    std::vector<Lane*> due;
    for (const SourceTable& table : tables_) {
      const auto present = conveyor_.lanes.find(table.target);
      if (present != conveyor_.lanes.end() && present->second.is_held) continue;
      Lane& lane = conveyor_.lane(table.target, table.name);
      lane.is_open = false;
      if (!lane.sink && lane.failures > 0) weigh_failure(lane, table);
      if (table.refusal.empty())
        refused_.erase(lane.id);
      else
        refused_.insert(lane.id);
      if (conveyor_.may_try(lane)) due.push_back(&lane);
    }
    end_ = end_of_log(*connection_);
    conveyor_.for_each(due, [&](Lane& lane) { open(lane, confirmed, failures); });
    std::erase_if(due, [](const Lane* lane) { return lane->is_open || !lane->sink; });
    if (!load_ && !due.empty()) start_load(due);
    return true;
  }

  // Returns why tables could not be published, by name.
  std::map<std::string, std::string> update_publication() {
    const std::vector<SourceTable> earlier = std::exchange(tables_, survey_tables(*connection_, job_));
    std::erase_if(joined_empty_,
                  [&](std::int64_t leaf) { return root_of(leaf, earlier) != root_of(leaf, tables_); });
    const Strings stuck = withdraw_others(*connection_, job_, tables_);
    for (const std::string& warning : stuck) conveyor_.observer.warned(warning);
    withdraw_again_ms_ = stuck.empty() || conveyor_.is_once ? kNever : now_ms() + 10'000;
    std::map<std::string, std::string> failures;
    bool has_changed = false;
    for (const SourceTable& table : tables_) {
      has_changed |= std::ranges::any_of(
          table.leaves, [&](const Leaf& leaf) { return leaf.membership.empty() == table.refusal.empty(); });
      if (!table.refusal.empty()) continue;
      if (const auto failure = failure_of([&] { publish_table(*connection_, job_, table, joined_empty_); }))
        failures[table.name] = "cannot publish it: " + *failure;
    }
    if (has_changed) tables_ = survey_tables(*connection_, job_);
    return failures;
  }

  void weigh_failure(Lane& lane, const SourceTable& table) {
    const Fault fault = lane.error.fault();
    if (fault == Fault::kDamaged || fault == Fault::kNotFound) reasons_[lane.id] = lane.error.what();
    // Nothing but a change in the catalog mends a refusal, and that needs no waiting.
    if (refused_.contains(lane.id)) lane.retry_ms = table.refusal == lane.error.what() ? kNever : 0;
  }

  const SourceTable& table_of(const Lane& lane) const {
    return *std::ranges::lower_bound(tables_, lane.source, {}, &SourceTable::name);
  }

  // Leaves the lane closed, with a sink, if its table is to be loaded.
  void open(Lane& lane, Lsn confirmed, const std::map<std::string, std::string>& failures) {
    const SourceTable& table = table_of(lane);
    lane.lasting_warnings = {std::from_range, table.warnings};
    if (!table.refusal.empty()) throw Error(Fault::kRefused, table.refusal);
    if (failures.contains(table.name)) throw Error(Fault::kRefused, failures.at(table.name));
    conveyor_.prepare(lane);
    Review review =
        review_table(table, lane.sink->record().definition, lane.sink->recorded_schema(), joined_empty_);
    const std::string reason = reason_to_reload(*lane.sink, review, confirmed, end_);
    {
      const std::scoped_lock lock(mutex_);
      if (!reason.empty()) reasons_[lane.id] = reason;
      if (reasons_.contains(lane.id)) return;
    }
    lane.sink->define(review.schema, table.key, std::move(review.definition));
    lane.restore = [this, &lane](std::string_view row) {
      const std::scoped_lock lock(mutex_);
      return restore_row(*connection_, table_of(lane), lane.sink->shape(), row);
    };
    Conveyor::open(lane);
  }

  void start_load(std::vector<Lane*> lanes) {
    std::erase_if(lanes, [&](Lane* lane) {
      const std::string& reason = reasons_.at(lane->id);
      if (!lane->sink->metadata_location().empty())
        conveyor_.observer.warned(cat("{} is loaded again: {}", lane->outcome.table, reason));
      return !conveyor_.attempt(*lane, [&] {
        if (conveyor_.is_once && ++loads_[lane->id] > kMostLoadsPerRun)
          fail(Fault::kFailed, "it needs one load after another: {}", reason);
      });
    });
    if (!lanes.empty()) load_ = std::make_unique<Load>(conveyor_, std::move(lanes));
  }

  void end_load() {
    for (const Lane& lane : conveyor_.lanes | std::views::values) {
      if (lane.is_held && lane.sink) reasons_.erase(lane.id);
    }
    load_.reset();
  }

  void subscribe(Decoder& decoder, Lane& lane) {
    decoder.subscribe({.table = &table_of(lane),
                       .names = lane.sink->record().definition["names"],
                       .start = parse_lsn(lane.sink->record().position),
                       .warnings = &lane.warnings,
                       .take =
                           [this, &lane, &decoder](Change change) {
                             if (lane.is_open)
                               conveyor_.add(lane, std::move(change), decoder.latest().time_ms);
                           },
                       .give_up =
                           [this, &lane](const std::string& reason) {
                             lane.is_open = false;
                             puzzles_[lane.id] = reason;
                           }});
  }

  // Returns whether the run is over.
  bool read_log() {
    Lsn start = end_;
    for (const Lane* lane : conveyor_.open_lanes())
      start = std::min(start, parse_lsn(lane->sink->record().position));
    Connection replication(job_.postgres, Connection::Kind::kReplication);
    LogReader reader(replication, job_.slot, job_.slot, start);
    // Someone may have advanced it between the look and the start.
    if (read_slot(*connection_, job_).value_or(SlotState{}).confirmed > start) return false;
    Decoder decoder(start);
    for (Lane* lane : conveyor_.open_lanes()) subscribe(decoder, *lane);
    const Essence essence = essence_of(tables_);
    puzzles_.clear();
    marks_ = {{end_, now_ms()}};
    while (true) {
      const bool is_last = conveyor_.is_once && decoder.position() >= end_;
      if (!decoder.is_in_transaction() && (is_last || conveyor_.is_staging_due())) {
        // Only now, after the changes, can the catalog vouch that they mean what they were taken for.
        const bool is_as_defined = close_redefined(essence);
        const Lsn safe = commit(decoder, is_last);
        reader.acknowledge(safe);
        conveyor_.publish_if_due(is_last);
        reasons_.merge(puzzles_);
        if (!is_as_defined || wants_new_session()) return false;
        if (is_last) return await_acknowledgement(safe);
      }
      if (const std::optional<std::string_view> message = reader.next()) decoder.read(*message);
      if (load_ && load_->is_done()) return false;
      notice_shutdown();
    }
  }

  // Returns whether the catalog is as it was.
  bool close_redefined(const Essence& before) {
    Essence now = essence_of(survey_tables(*connection_, job_));
    if (now == before) return true;
    for (Lane& lane : conveyor_.lanes | std::views::values) {
      if (lane.is_held || now[lane.source] == before.at(lane.source)) continue;
      lane.is_open = false;
      puzzles_.erase(lane.id);
    }
    return false;
  }

  // A server that shuts down ends this session at once, and then waits for the replication to end.
  void notice_shutdown() {
    if (steady_seconds() < next_probe_) return;
    next_probe_ = steady_seconds() + 0.5;
    connection_->query("");
  }

  // Returns how far the slot may go.
  Lsn commit(const Decoder& decoder, bool is_last) {
    const Lsn position = decoder.position();
    marks_.emplace_back(end_of_log(*connection_), now_ms());
    through_ms_ = std::max(through_ms_, std::min(decoder.latest().time_ms, now_ms()));
    for (; !marks_.empty() && marks_.front().first <= position; marks_.pop_front())
      through_ms_ = std::max(through_ms_, marks_.front().second);
    conveyor_.stage(
        [&](const Lane& lane) {
          return lsn_text(std::max(position, parse_lsn(lane.sink->record().position)));
        },
        through_ms_, is_last);

    Lsn safe = position;
    for (const Lane& lane : conveyor_.lanes | std::views::values) {
      if (lane.is_held) return 0;
      // A table that is refused, or to be loaded anyway, must not fill the source's disk.
      if (reasons_.contains(lane.id) || (!lane.sink && lane.error.fault() == Fault::kRefused)) continue;
      safe = lane.sink ? std::min(safe, parse_lsn(lane.sink->record().position)) : 0;
    }
    return safe;
  }

  bool wants_new_session() {
    return conveyor_.wants_new_session() || now_ms() > withdraw_again_ms_ ||
           (!load_ && std::ranges::any_of(conveyor_.lanes | std::views::values,
                                          [](const Lane& lane) { return lane.sink && !lane.is_open; }));
  }

  bool await_acknowledgement(Lsn position) {
    for (int turn = 0;
         turn < 1000 && read_slot(*connection_, job_).value_or(SlotState{}).confirmed < position; ++turn)
      sleep_seconds(0.005);
    return true;
  }

  Conveyor& conveyor_;
  const Stream& job_;
  std::mutex mutex_;  // Guards the connection and the reasons, while lanes are worked on at once.
  std::unique_ptr<Connection> connection_;
  std::vector<SourceTable> tables_;
  std::set<std::int64_t> joined_empty_;
  std::map<TableId, std::string> reasons_;  // To load a table.
  std::map<TableId, std::string> puzzles_;  // The same, unless the catalog turns out to explain them.
  std::set<TableId> refused_;
  std::map<TableId, int> loads_;
  Lsn end_ = 0;
  double next_probe_ = 0;
  std::int64_t withdraw_again_ms_ = kNever;
  std::deque<std::pair<Lsn, std::int64_t>> marks_;  // Where the log ended, and when.
  std::int64_t through_ms_ = 0;
  std::unique_ptr<Load> load_;
};

}  // namespace

std::vector<TableReport> follow(Conveyor& conveyor) {
  Follower follower(conveyor);
  return run_sessions(conveyor, [&] { return follower.run_session(); });
}

std::vector<TableReport> rehearse(Conveyor& conveyor) {
  Connection connection(conveyor.job.postgres);
  for (const std::string& warning : check_server(connection)) conveyor.observer.warned(warning);
  const std::optional<SlotState> slot = read_slot(connection, conveyor.job);
  const Lsn end = end_of_log(connection);
  for (const SourceTable& table : survey_tables(connection, conveyor.job)) {
    Lane& lane = conveyor.lane(table.target, table.name);
    lane.warnings = {std::from_range, table.warnings};
    conveyor.attempt(lane, [&] {
      if (!table.refusal.empty()) throw Error(Fault::kRefused, table.refusal);
      conveyor.prepare(lane);
      const Review review =
          review_table(table, lane.sink->record().definition, lane.sink->recorded_schema(), {});
      const std::string reason = slot && !slot->is_lost
                                     ? reason_to_reload(*lane.sink, review, slot->confirmed, end)
                                     : "the stream has no slot yet";
      if (!reason.empty()) lane.warnings.insert("it would be loaded in full: " + reason);
      conveyor.report_nothing_new(lane, reason.empty() ? TableStatus::kUnchanged : TableStatus::kReplicated);
    });
  }
  return conveyor.outcomes();
}

}  // namespace serac::stream::postgres
