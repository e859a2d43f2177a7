#include "stream/postgres/table_set.h"

#include <algorithm>
#include <limits>
#include <ranges>

#include "stream/history.h"
#include "stream/postgres/restore.h"
#include "stream/postgres/slot.h"

namespace serac::stream::postgres {
namespace {

constexpr const char* kEnded = "ended";

bool carries_excluded(const Stream& job, const StreamRecord& record) {
  return std::ranges::any_of(
      record.definition["columns"].members() | std::views::values, [&](const Json& column) {
        return column["carried"].boolean() && job.excludes({record.source_id(), column.string("name")});
      });
}

bool is_drained(const StreamRecord& record, const Origin& origin, Lsn confirmed, Lsn end) {
  // Its last changes may still wait to be published.
  if (record.definition.has(kEnded)) return record.staged == record.published;
  return !find_gap(record, confirmed, end).empty() ||
         !origin.continues(record.definition["origin"].text(), parse_lsn(record.position));
}

}  // namespace

TableSet::TableSet(Pipeline& pipeline, Connection& connection)
    : pipeline_(pipeline),
      job_(pipeline.job),
      connection_(connection),
      records_(read_records(job_, *pipeline.catalog)),
      survey_(job_, records_),
      loads_(pipeline, survey_) {}

bool TableSet::prepare() {
  loads_.release_finished();
  for (const auto& [id, pipe] : pipeline_.tables) {
    if (!pipe.is_held && pipe.sink && !pipe.sink->metadata_location().empty())
      records_[id] = pipe.sink->record();
  }
  confirmed_ =
      ensure_slot(connection_, job_, survey_.ownership, pipeline_.catalog->storage(), pipeline_.observer)
          .confirmed;
  Survey::Result found = survey_.take(connection_);
  const Failures failures = update_publication(found);
  for (const std::string& warning : found.warnings) pipeline_.warn_once(warning);
  end_ = pipeline_.is_once ? end_of_commits(connection_) : end_of_log(connection_);
  origin_ = found.origin;
  definitions_ = definitions_of(found.tables);
  tables_.clear();
  for (SourceTable& table : found.tables) tables_.emplace(table.target, std::move(table));

  const auto is_orphan = [&](const TablePipeline& pipe) {
    return pipe.is_held && !tables_.contains(pipe.id);
  };
  if (std::ranges::any_of(pipeline_.tables | std::views::values, is_orphan)) {
    loads_.stop();
    return false;
  }
  add_departed();
  pipeline_.keep_only({std::from_range, tables_ | std::views::keys});
  loads_.forget([&](const TableId& id) { return !tables_.contains(id); });
  decode_errors_.clear();

  std::vector<TablePipeline*> due;
  for (const auto& [id, table] : tables_) {
    const auto present = pipeline_.tables.find(id);
    if (present != pipeline_.tables.end() && present->second.is_held) continue;
    TablePipeline& pipe = pipeline_.table_pipeline(id, table.name);
    pipe.is_open = false;
    if (!pipe.sink && pipe.failures > 0) weigh_failure(pipe);
    table.refusal.empty() ? void(refused_.erase(id)) : void(refused_.insert(id));
    if (pipeline_.may_try(pipe)) due.push_back(&pipe);
  }
  pipeline_.for_each(due, [&](TablePipeline& pipe) { open(pipe, failures); });
  std::erase_if(due, [](const TablePipeline* pipe) { return pipe->is_open || !pipe->sink; });
  if (loads_.has_room()) loads_.start(due);
  return true;
}

// Returns why tables could not be published, by name.
TableSet::Failures TableSet::update_publication(Survey::Result& found) {
  std::set<std::pair<std::int64_t, std::int64_t>> parts;
  for (const SourceTable& table : found.tables) {
    for (const Leaf& leaf : table.leaves) parts.emplace(table.oid, leaf.oid);
  }
  std::erase_if(joined_empty_, [&](const auto& part) { return !parts.contains(part); });
  withdraw_again_ms_.reset();
  if (!survey_.ownership.publication(connection_).is_own) return {};

  const Strings stuck = withdraw_others(connection_, job_.slot, found.tables);
  for (const std::string& warning : stuck) pipeline_.observer.warned(warning);
  if (!stuck.empty() && !pipeline_.is_once) withdraw_again_ms_ = steady_ms() + 10'000;
  Failures failures;
  std::map<std::int64_t, bool> was_empty;  // Of each leaf that joins.
  bool has_changed = false;
  for (const SourceTable& table : found.tables) {
    for (const Leaf& leaf : table.leaves) {
      has_changed |= leaf.membership.empty() == table.refusal.empty();
      if (!table.refusal.empty() || !leaf.membership.empty()) continue;
      const auto failure = failure_of([&] {
        if (!was_empty.contains(leaf.oid))
          was_empty.emplace(leaf.oid, publish_leaf(connection_, job_.slot, leaf, leaf.oid != table.oid));
        if (was_empty.at(leaf.oid)) joined_empty_.emplace(table.oid, leaf.oid);
      });
      if (!failure) continue;
      failures[table.name] = failure->within("cannot publish it").what();
      break;
    }
  }
  if (has_changed) found = survey_.take(connection_);
  return failures;
}

// The log may still have changes from before a table was dropped or renamed.
void TableSet::add_departed() {
  std::erase_if(records_, [&](const auto& pair) {
    const auto& [id, record] = pair;
    const auto present = tables_.find(id);
    if (present != tables_.end() && present->second.oid != 0) return false;
    if (former_.emplace(id, record.source).second) former_clean_up_ = {};
    const auto pipe = pipeline_.tables.find(id);
    const bool has_failed = pipeline_.is_once && pipe != pipeline_.tables.end() && pipe->second.failures > 0;
    if (!record.definition.has("leaves") ||
        (!has_failed && is_drained(record, origin_, confirmed_, end_) && !carries_excluded(job_, record)))
      return true;
    // Otherwise it has only left the config.
    const TableId source = record.source_id();
    if (!connection_
             .value(format(
                 "SELECT 1 FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE c.oid = {} "
                 "AND nspname = {} AND relname = {}",
                 record.definition.integer("oid"), literal(source.space.front()), literal(source.name)))
             .empty())
      return true;
    tables_[id] = {.name = record.source, .target = id, .is_departed = true};
    return false;
  });
}

void TableSet::clean_up_former() {
  if (!former_clean_up_.is_due(job_.retention)) return;
  former_clean_up_.restart();
  std::erase_if(former_, [&](const auto& pair) {
    const TableId& id = pair.first;
    if (const auto present = tables_.find(id); present != tables_.end() && present->second.oid != 0)
      return false;
    bool is_done = true;
    best_effort("clean up a table that has left the stream", [&] {
      Sink sink(job_, *pipeline_.catalog, pipeline_.pool, id, pair.second, false);
      is_done = !sink.has_files_to_clean_up();
      if (!is_done) sink.clean_up();
    });
    return is_done;
  });
}

void TableSet::weigh_failure(TablePipeline& pipe) {
  const Fault fault = pipe.error.fault();
  if (is_loss(fault)) loads_.request(pipe.id, pipe.error.what());
  // Nothing but a change in the catalog ends a refusal, and that needs no waiting.
  if (refused_.contains(pipe.id))
    pipe.retry_ms = of(pipe).refusal == pipe.error.what() ? std::numeric_limits<std::int64_t>::max() : 0;
}

std::set<std::int64_t> TableSet::joined_empty(const SourceTable& table, const StreamRecord& record) {
  std::set<std::int64_t> leaves;
  const std::scoped_lock lock(mutex_);
  for (const Leaf& leaf : table.leaves) {
    if (record.definition.is_null() || record.definition["leaves"].has(std::to_string(leaf.oid))) continue;
    if (joined_empty_.contains({table.oid, leaf.oid}) || (leaf.may_skip_log && is_empty(connection_, leaf)))
      leaves.insert(leaf.oid);
  }
  return leaves;
}

// Leaves the table closed, with a sink, if it is to be loaded.
void TableSet::open(TablePipeline& pipe, const Failures& failures) {
  SourceTable& table = tables_.at(pipe.id);
  pipe.lasting_warnings = {std::from_range, table.warnings};
  if (!table.refusal.empty()) throw Error(Fault::kRefused, table.refusal);
  if (failures.contains(table.name)) throw Error(Fault::kRefused, failures.at(table.name));
  pipeline_.prepare(pipe);
  Sink& sink = *pipe.sink;
  if (table.is_departed) {
    if (const std::string reason = sink.reason_to_reload(); !reason.empty())
      fail(Fault::kRefused, "the source no longer has it, so it cannot be loaded again, though {}", reason);
    table = departed_table(job_, pipe.id, sink.record(), sink.recorded_schema());
    if (is_drained(sink.record(), origin_, confirmed_, end_)) {
      table.leaves.clear();
      sink.advance(lsn_text(end_));
    }
  }
  Review review =
      review_table(table, sink.record(), sink.recorded_schema(), joined_empty(table, sink.record()));
  table.is_history() ? open_history(pipe, std::move(review)) : open_rows(pipe, review);
}

void TableSet::open_rows(TablePipeline& pipe, const Review& review) {
  const SourceTable& table = of(pipe);
  Sink& sink = *pipe.sink;
  if (!table.is_departed) {
    if (const std::string gap = find_gap(sink.record(), confirmed_, end_); !gap.empty())
      loads_.request(pipe.id, gap);
    if (!review.reason_to_reload.empty()) loads_.request(pipe.id, review.reason_to_reload, review.is_widened);
    if (const std::string reason = sink.reason_to_reload(); !reason.empty())
      loads_.request(pipe.id, reason, sink.record().reload == Reload::kDifferences);
    if (loads_.is_requested(pipe.id)) return;
  }
  sink.define(review.schema, table.key_fields(), review.definition);
  // A load runs in the background, which rewriting the files does not.
  if (sink.purge(review.excluded_names) && !table.is_departed && !pipe.loaded)
    return loads_.request(pipe.id, "its files hold a column that is excluded now");
  pipe.checks_key = table.has_loose_key();
  pipe.restore = [this, &pipe](std::string_view row) {
    if (of(pipe).is_departed)
      fail(Fault::kRefused, "it lacks a row whose large values the log does not have");
    const std::scoped_lock lock(mutex_);
    return restore_row(connection_, of(pipe), pipe.sink->shape(), row);
  };
  Pipeline::open(pipe);
}

// A history cannot be loaded again. Where its table would be, it gets a row that says so.
void TableSet::open_history(TablePipeline& pipe, Review review) {
  Sink& sink = *pipe.sink;
  const StreamRecord before = sink.record();
  const bool is_new = sink.metadata_location().empty();
  const Lsn position = parse_lsn(before.position);
  const bool is_lost =
      is_new || position > end_ || !origin_.continues(before.definition["origin"].text(), position);
  review.definition.set("reused", before.definition["reused"]);
  for (const std::string& name : review.reused_names)
    review.definition.edit("reused").set(name, lsn_text(end_));
  sink.define(history_schema(review.schema, sink.recorded_schema(), sink.with_aliases(review.excluded_names)),
              {}, review.definition);
  sink.purge(review.excluded_names);
  if (!of(pipe).is_departed) {
    if (!is_new && (!review.reason_to_reload.empty() || !find_gap(before, confirmed_, end_).empty())) {
      ChangeBatch gap;
      gap.add(sink.shape(), history_gap(sink.shape(), {position}));
      sink.apply(gap, {});
    }
    sink.advance(lsn_text(is_lost ? end_ : std::max(position, confirmed_)));
    // From now on it has a place in the log.
    if (is_new) sink.stage();
  }
  loads_.forget([&](const TableId& id) { return id == pipe.id; });
  Pipeline::open(pipe);
}

void TableSet::give_up(TablePipeline& pipe, const std::string& reason) {
  if (!pipe.is_open) return;
  if (!of(pipe).is_departed) {
    pipe.is_open = false;
    decode_errors_[pipe.id] = reason;
    return;
  }
  const std::string complaint = format(
      "{} lacks the last changes before its source was dropped or renamed: {}", pipe.outcome.table, reason);
  pipeline_.observer.warned(complaint);
  pipeline_.attempt(pipe, [&] { throw Error(Fault::kRefused, complaint); });
}

bool TableSet::close_redefined() {
  TableDefinitions now = definitions_of(survey_.take(connection_).tables);
  const bool is_same = now == definitions_;
  for (TablePipeline& pipe : pipeline_.tables | std::views::values) {
    if (is_same || pipe.is_held || of(pipe).is_departed || now[pipe.source] == definitions_.at(pipe.source))
      continue;
    pipe.is_open = false;
    decode_errors_.erase(pipe.id);
  }
  for (const auto& [id, reason] : std::exchange(decode_errors_, {})) loads_.request(id, reason);
  return is_same;
}

void TableSet::reach(Lsn position) {
  for (TablePipeline* pipe : pipeline_.open_tables()) {
    pipe->may_publish = position >= parse_lsn(pipe->sink->record().position);
    if (of(*pipe).is_departed && position >= end_) pipe->sink->note(kEnded, true);
  }
}

Lsn TableSet::safe_position(Lsn position) const {
  for (const TablePipeline& pipe : pipeline_.tables | std::views::values) {
    if (pipe.is_held) return 0;
    // A table that is refused, or to be loaded anyway, must not fill the source's disk.
    if (loads_.is_requested(pipe.id) || (!pipe.sink && pipe.error.fault() == Fault::kRefused)) continue;
    if (!pipe.sink) return 0;
    position = std::min(
        position, parse_lsn(pipe.loaded ? pipe.sink->record().position : pipe.sink->committed_position()));
  }
  return position;
}

bool TableSet::wants_new_session(Lsn position) const {
  const auto waits = [&](const TablePipeline& pipe) {
    if (pipe.is_held || !pipe.sink) return false;
    return pipe.is_open ? pipe.sink->record().definition.has(kEnded) && !pipe.sink->has_unpublished()
                        : loads_.has_room();
  };
  // A loaded table cannot be published before the others have caught up with it anyway.
  return pipeline_.wants_new_session() || (withdraw_again_ms_ && steady_ms() > withdraw_again_ms_) ||
         (position >= end_ && (loads_.has_finished_table() || loads_.has_finished_load())) ||
         std::ranges::any_of(pipeline_.tables | std::views::values, waits);
}

}  // namespace serac::stream::postgres
