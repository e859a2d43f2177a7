#include "stream/kafka/feed.h"

#include <algorithm>
#include <ranges>

#include "stream/kafka/values.h"
#include "stream/postgres/describe.h"
#include "stream/postgres/load.h"

namespace serac::stream::kafka {
namespace {

std::string with_nulls(std::string_view partial_row) {
  std::string row;
  while (!partial_row.empty()) {
    const Cell cell = take_cell(partial_row);
    cell.has_value() ? append_cell(row, cell.value()) : append_length(row, Cell::kNull);
  }
  return row;
}

// What the connector leaves out on purpose must not be fetched from the database.
void keep_shown_columns(postgres::SourceTable& table, const TopicColumns& columns, const Json& recorded) {
  const bool is_same_table = recorded.optional_integer("oid") == table.oid;
  for (postgres::SourceColumn& column : table.columns) {
    const auto is_its_name = [&](const std::string& name) {
      return name == column.name ||
             (is_same_table && recorded["names"].optional_integer(name) == column.number);
    };
    if (!column.is_carried || std::ranges::contains(table.key, column.name) ||
        std::ranges::any_of(columns.seen(), is_its_name))
      continue;
    column.is_carried = false;
    table.warnings.push_back(format("column {} is left out until the topic shows it", column.name));
  }
  postgres::name_fields(table);
}

void refuse_reshaped_columns(const postgres::SourceTable& table) {
  for (const postgres::SourceColumn* column : table.carried()) {
    if (!is_reshaped_by_debezium(*column) || column->type.policy == ValuePolicy::kNearest) continue;
    fail(Fault::kRefused,
         "Debezium does not send column {0} as PostgreSQL shows it. Name it in exclude-columns, or give the "
         "stream "
         "columns: {{\"{1}.{0}\": nearest}}, which keeps the topic's form as text",
         column->name, table.name);
  }
}

}  // namespace

Feed::Feed(Pipeline& owner, TablePipeline& destination, const Topic& read, TopicColumns& shown,
           Consumer& consumer)
    : pipe(destination), topic(read), columns(shown), pipeline_(owner) {
  const StreamRecord& record = pipe.sink->record();
  (record.reload == Reload::kDifferences && !owner.job.postgres.empty() ? reason_to_repair
                                                                        : reason_to_reload) =
      pipe.sink->reason_to_reload();
  for (const char* key : {"topic", "loading", "warnings", "loaded"}) {
    if (record.definition.has(key)) state_.set(key, record.definition[key]);
  }
  const Json offsets = Json::parse_or_null(record.position);
  const std::string known_id = state_["topic"].text();
  for (const std::int32_t partition : topic.partitions) {
    const OffsetRange range = ranges_.emplace_back(consumer.range_of(topic.name, partition));
    const bool is_another = (!topic.id.empty() && !known_id.empty() && known_id != topic.id) ||
                            offsets.optional_integer(std::to_string(partition)) > range.end;
    if (is_another && reason_to_reload.empty()) reason_to_reload = "the topic was made again";
  }
  is_empty_ = !reason_to_reload.empty();
  // The table may be the only copy of what the topic has let go.
  const bool is_asked_for = record.reload == Reload::kAll || pipe.sink->metadata_location().empty();
  if (is_empty_ && !is_asked_for &&
      std::ranges::any_of(ranges_, [](const OffsetRange& range) { return range.first > 0; })) {
    fail(Fault::kRefused,
         "it must be loaded again, since {}, but {} no longer holds everything; serac resync loads what is "
         "there",
         reason_to_reload, topic.name);
  }
  if (is_empty_) state_ = Json::object({{"topic", topic.id}, {"loading", true}});
  if (!is_empty_) repeats_ = Repeats(offsets["sent"]);
  if (state_.has("loaded"))
    loaded_ = {postgres::parse_lsn(state_["loaded"].string("position")),
               state_["loaded"].string("transactions")};

  pipe.lasting_warnings = {std::from_range, state_["warnings"].strings()};
  for (const auto [partition, range] : std::views::zip(topic.partitions, ranges_)) {
    const std::int64_t wanted =
        is_empty_ ? 0 : offsets.optional_integer(std::to_string(partition)).value_or(0);
    if (wanted < range.first) {
      pipe.lasting_warnings.insert(
          format("{} no longer holds offsets {} to {} of partition {}, so rows may be missing or stale; have "
                 "Debezium take a new snapshot",
                 topic.name, wanted, range.first - 1, partition));
    }
    first_new_[partition] = std::max(wanted, range.first);
  }
}

std::vector<Place> Feed::start(std::size_t index) {
  const std::int64_t again = pipe.sink->record().key.empty() ? Repeats::kRecallRecords : 0;
  std::vector<Place> places;
  for (const auto [partition, range] : std::views::zip(topic.partitions, ranges_)) {
    places.push_back({topic.name, partition, std::max(first_new_.at(partition) - again, range.first)});
    reader.add_partition(places.back(), range.end, index++);
  }
  return places;
}

void Feed::describe(std::optional<postgres::SourceTable> in_database) {
  const Sink& sink = *pipe.sink;
  const Stream& job = pipeline_.job;
  is_outdated = false;
  if (!in_database) {
    table =
        std::make_unique<TopicTable>(job, columns, sink.recorded_schema(), sink.record().key, pipe.values);
    // The database knew what its excluded columns were called, and has dropped or renamed it.
    if (!job.postgres.empty() && table->is_known()) table->freeze();
    review_.excluded_names = columns.excluded();
    pipe.warnings.insert_range(columns.warnings());
    return;
  }
  postgres::SourceTable& found = source.emplace(std::move(*in_database));
  if (!found.refusal.empty()) throw Error(Fault::kRefused, found.refusal);
  keep_shown_columns(found, columns, sink.record().definition);
  refuse_reshaped_columns(found);
  pipe.warnings.insert_range(found.warnings);
  review_ = postgres::review_table(found, sink.record(), sink.recorded_schema());
  if (!is_empty_ && reason_to_repair.empty())
    reason_to_repair = sink.record().definition.has("oid") ? review_.reason_to_reload
                                                           : "its types come from the database now";
  table = std::make_unique<TopicTable>(job, columns, found, review_, pipe.values);
}

void Feed::open() {
  is_writing_ = true;
  pipe.restore = [this](std::string_view row) {
    pipe.lasting_warnings.insert(
        "large values that neither the topic nor the table has are null in some rows; have Debezium take a "
        "new snapshot");
    return with_nulls(row);
  };
  if (is_empty_ && !pipe.sink->metadata_location().empty())
    pipeline_.observer.warned(format("{} is loaded again: {}", pipe.outcome.table, reason_to_reload));
  if (is_empty_) pipe.sink->clear();
  if (!table->is_known() || columns.seen().empty()) return pipeline_.report_nothing_new(pipe);
  define();
  if (!reason_to_repair.empty()) load_from_database();
}

void Feed::load_from_database() {
  if (!source) fail(Fault::kRefused, "the database no longer has {}, so it cannot be repaired", pipe.source);
  if (!is_empty_)
    pipeline_.observer.warned(
        format("{} is compared with the source: {}", pipe.outcome.table, reason_to_repair));
  const postgres::Snapshot snapshot(pipeline_.job, pipeline_.observer);
  try {
    postgres::load_rows(pipeline_, pipe, *source, snapshot, !is_empty_);
  } catch (const Error& error) {
    if (!is_loss(error.fault())) throw;
    postgres::load_rows(pipeline_, pipe, *source, snapshot, false);
  }
  loaded_ = {snapshot.position(), snapshot.transactions()};
  state_.set("loaded", Json::object({{"position", postgres::lsn_text(snapshot.position())},
                                     {"transactions", snapshot.transactions()}}));
  state_.erase("loading");
  pipe.lasting_warnings.clear();
  is_empty_ = false;
  define();
  pipe.sink->advance(position());
}

void Feed::define() {
  state_.set("warnings", Strings(std::from_range, pipe.lasting_warnings));
  state_.set("topic-columns", columns.to_json());
  pipe.sink->define(table->schema(), table->key(), merge_patch(review_.definition, state_));
  table->take_ids(pipe.sink->shape());
  pipe.sink->purge(review_.excluded_names);
  // A reload is swapped in whole.
  pipe.may_publish = !state_.has("loading");
  if (!pipe.is_open) Pipeline::open(pipe);
}

bool Feed::is_news(const Event& event, const Event* old_half) {
  if (event.offset < first_new_.at(event.partition)) {
    repeats_.recall(event);
    return false;
  }
  if (old_half != nullptr) repeats_.is_repeat(*old_half);
  return !repeats_.is_repeat(event) && !loaded_.has(event) && (!event.is_tombstone || !table->key().empty());
}

std::vector<Change> Feed::changes_of(const Event& event, const Event* old_half) {
  if (columns.note(event.row())) is_outdated |= source || columns.excluded() != review_.excluded_names;
  if (is_outdated) return {};
  if (table->adapt(event, is_empty_, pipe.lasting_warnings) && is_writing_) {
    if (pipe.is_open) Pipeline::flush(pipe);
    define();
  }
  if (!table->is_known()) return {};
  pipe.checks_key |= event.key.is_null() && !event.row().is_null() && !table->key().empty();
  std::vector<Change> changes;
  // Nothing else would say that the rows of a table without a key are sent anew.
  if (repeats_.has_begun_again() && topic.partitions.size() == 1) changes.push_back({Action::kTruncate});
  if (event.action == Action::kTruncate && topic.partitions.size() > 1)
    pipe.lasting_warnings.insert(
        "a TRUNCATE has no order among the topic's partitions, so rows may be missing or extra; have "
        "Debezium take a new snapshot");
  is_empty_ = event.action == Action::kTruncate || (is_empty_ && event.after.is_null());
  changes.push_back(table->change_of(event, old_half));
  return changes;
}

void Feed::take(const Event& event, const Event* old_half) {
  if (!pipe.sink || is_outdated || !is_news(event, old_half)) return;
  for (Change& change : changes_of(event, old_half)) {
    if (pipe.is_open) pipeline_.add(pipe, std::move(change), event.time_ms);
  }
}

void Feed::finish_round() {
  Pipeline::flush(pipe);
  if (!table->lacked_column().empty() && state_.has("loaded"))
    pipe.lasting_warnings.insert(
        format("the topic no longer has column {}, which is null in newer rows", table->lacked_column()));
  if (reader.has_caught_up()) state_.erase("loading");
  const Json& recorded = pipe.sink->record().definition;
  if (state_.has("loading") != recorded.has("loading") || columns.to_json() != recorded["topic-columns"] ||
      recorded["warnings"].items().size() != pipe.lasting_warnings.size())
    define();
}

bool Feed::wants_repair() const { return !table->lacked_column().empty() && !state_.has("loaded"); }

bool Feed::is_behind() const {
  return std::ranges::any_of(std::views::zip(first_new_ | std::views::values, ranges_),
                             [](const auto& pair) { return std::get<0>(pair) < std::get<1>(pair).end; });
}

std::string Feed::position() const {
  Json offsets = Json::object();
  for (const Place& place : places()) offsets.set(std::to_string(place.partition), place.offset);
  offsets.set("sent", repeats_.to_json());
  return offsets.dump();
}

std::vector<Place> Feed::places() const {
  std::vector<Place> all = reader.places();
  for (Place& place : all) place.offset = std::max(place.offset, first_new_.at(place.partition));
  return all;
}

}  // namespace serac::stream::kafka
