#include "stream/kafka/follower.h"

#include <algorithm>
#include <deque>
#include <ranges>

#include "base/stop.h"
#include "stream/kafka/topic_reader.h"
#include "stream/kafka/topic_table.h"

namespace serac::stream::kafka {
namespace {

// The topics are listed once in this many stagings.
constexpr int kStagingsPerListing = 3;

// A topic on its way to its table.
struct Feed {
  Lane& lane;
  // The topic's id, whether it is being read from its beginning, and what the table is known to lack.
  Json definition;
  std::unique_ptr<TopicTable> table;
  TopicReader reader;
  bool is_empty = false;
  std::string reason_to_reload;
};

// Debezium names a topic PREFIX.SCHEMA.TABLE.
Lane& lane_of(Conveyor& conveyor, const Topic& topic) {
  const Strings parts = split(topic.name, '.');
  const std::string schema = parts.size() > 1 ? parts[parts.size() - 2] : "public";
  return conveyor.lane(target_of(conveyor.job, schema, parts.back()), cat("{}.{}", schema, parts.back()));
}

std::string position_of(const TopicReader& reader) {
  Json offsets = Json::object();
  for (const Place& place : reader.places()) offsets.set(std::to_string(place.partition), place.offset);
  return offsets.dump();
}

std::string with_nulls(std::string_view partial_row) {
  std::string row;
  while (!partial_row.empty()) {
    const Cell cell = take_cell(partial_row);
    cell.has_value() ? append_cell(row, cell.value()) : append_length(row, Cell::kNull);
  }
  return row;
}

// Lasts while the topics stay as they are, and reads each from where its table stands.
class Session {
 public:
  explicit Session(Conveyor& conveyor)
      : conveyor_(conveyor), consumer_(conveyor.job), topics_(consumer_.list_topics()) {
    std::map<TableId, std::string> owners;
    for (const Topic& topic : topics_) {
      Lane& lane = lane_of(conveyor, topic);
      if (const auto [owner, is_first] = owners.emplace(lane.id, topic.name); !is_first)
        fail(Fault::kUsage, "topics {} and {} would both become {}; narrow 'topics'", owner->second,
             topic.name, lane.id.to_string());
      lane.is_open = false;
      if (conveyor.may_try(lane)) conveyor.attempt(lane, [&] { add_feed(lane, topic); });
    }
    conveyor.keep_only({std::from_range, owners | std::views::keys});
    if (topics_.empty()) conveyor.observer.warned("no topic matches 'topics'");
  }

  // Returns whether the run is over.
  bool follow() {
    for (Feed& feed : feeds_) conveyor_.attempt(feed.lane, [&] { open(feed); });
    consumer_.assign(starts_);
    for (int stagings = 0;;) {
      const std::int64_t turn_ms = now_ms();
      read_some([&](Feed& feed, const Event& event, const Event* old_half) { take(feed, event, old_half); });
      const bool is_last = conveyor_.is_once && all_have(&TopicReader::has_caught_up);
      if (!is_last && !conveyor_.is_staging_due()) continue;
      // A broker that has gone silent must not pass for one with nothing new.
      const bool is_listed = ++stagings % kStagingsPerListing == 0;
      const bool are_topics_same = !is_listed || consumer_.list_topics() == topics_;
      stage(is_last || (is_listed && all_have(&TopicReader::is_at_end)) ? turn_ms : 0, is_last);
      conveyor_.publish_if_due(is_last);
      if (!are_topics_same || conveyor_.wants_new_session()) return false;
      if (is_last) return true;
    }
  }

  void rehearse() {
    for (Feed& feed : feeds_) {
      if (!feed.reason_to_reload.empty())
        feed.lane.warnings.insert("the topic would be read from its beginning: " + feed.reason_to_reload);
      conveyor_.report_nothing_new(
          feed.lane, feed.reader.has_caught_up() ? TableStatus::kUnchanged : TableStatus::kReplicated);
    }
  }

  void tail(const std::function<void(const Json&)>& print) {
    consumer_.assign(starts_);
    while (!conveyor_.is_once || !all_have(&TopicReader::has_caught_up)) {
      read_some([&](Feed& feed, const Event& event, const Event* old_half) {
        if (event.is_tombstone) return;
        feed.table->adapt(event, true, feed.lane.warnings);
        print(describe_change(feed.table->change_of(event, old_half, feed.lane.warnings), feed.table->shape(),
                              feed.lane.source, std::to_string(event.offset)));
      });
    }
  }

 private:
  void add_feed(Lane& lane, const Topic& topic) {
    conveyor_.prepare(lane);
    const StreamRecord& record = lane.sink->record();
    Feed feed{
        .lane = lane, .definition = record.definition, .reason_to_reload = lane.sink->reason_to_reload()};
    const Json offsets = Json::parse_or_null(record.position);
    const std::string known_id = feed.definition["topic"].text();
    std::vector<OffsetRange> ranges;
    for (const std::int32_t partition : topic.partitions) {
      const OffsetRange range = ranges.emplace_back(consumer_.range_of(topic.name, partition));
      const bool is_another = (!topic.id.empty() && !known_id.empty() && known_id != topic.id) ||
                              offsets.optional_integer(std::to_string(partition)) > range.end;
      if (is_another && feed.reason_to_reload.empty()) feed.reason_to_reload = "the topic was made again";
    }
    feed.is_empty = !feed.reason_to_reload.empty();
    // The table may be the only copy of what the topic has let go.
    const bool is_asked_for = record.asks_for_reload || lane.sink->metadata_location().empty();
    if (feed.is_empty && !is_asked_for &&
        std::ranges::any_of(ranges, [](const OffsetRange& range) { return range.first > 0; })) {
      fail(Fault::kRefused,
           "it must be loaded again, since {}, but {} no longer holds everything; serac resync loads what is "
           "there",
           feed.reason_to_reload, topic.name);
    }
    if (feed.is_empty) feed.definition = Json::object({{"topic", topic.id}, {"loading", true}});
    lane.lasting_warnings = {std::from_range, feed.definition["warnings"].strings()};
    for (const auto [partition, range] : std::views::zip(topic.partitions, ranges)) {
      const std::int64_t wanted =
          feed.is_empty ? 0 : offsets.optional_integer(std::to_string(partition)).value_or(0);
      if (wanted < range.first) {
        lane.lasting_warnings.insert(
            cat("{} no longer holds offsets {} to {} of partition {}, so rows may be missing or stale; have "
                "Debezium take a new snapshot",
                topic.name, wanted, range.first - 1, partition));
      }
      starts_.push_back({topic.name, partition, std::max(wanted, range.first)});
      feed.reader.add_partition(starts_.back(), range.end, starts_.size() - 1);
    }
    feed.table =
        std::make_unique<TopicTable>(conveyor_.job, lane.source, lane.sink->recorded_schema(), record.key);
    feeds_.push_back(std::move(feed));
  }

  void open(Feed& feed) {
    Lane& lane = feed.lane;
    lane.restore = [&lane](std::string_view row) {
      lane.lasting_warnings.insert(
          "large values that neither the topic nor the table has are null in some rows; have Debezium take a "
          "new snapshot");
      return with_nulls(row);
    };
    if (feed.is_empty && !lane.sink->metadata_location().empty())
      conveyor_.observer.warned(cat("{} is loaded again: {}", lane.outcome.table, feed.reason_to_reload));
    if (feed.is_empty) lane.sink->clear();
    feed.table->is_known() ? define(feed) : conveyor_.report_nothing_new(lane);
  }

  static void define(Feed& feed) {
    Lane& lane = feed.lane;
    feed.definition.set("warnings", Strings(std::from_range, lane.lasting_warnings));
    lane.sink->define(feed.table->schema(), feed.table->key(), feed.definition);
    // A reload is swapped in whole.
    lane.may_publish = !feed.definition.has("loading");
    if (!lane.is_open) Conveyor::open(lane);
  }

  void take(Feed& feed, const Event& event, const Event* old_half) {
    Lane& lane = feed.lane;
    if (!lane.sink) return;
    if (feed.table->adapt(event, feed.is_empty, lane.lasting_warnings)) {
      if (lane.is_open) Conveyor::flush(lane);
      define(feed);
    }
    if (!lane.is_open || (event.is_tombstone && feed.table->key().empty())) return;
    if (event.action == Action::kTruncate && feed.reader.places().size() > 1)
      lane.lasting_warnings.insert(
          "a TRUNCATE has no order among the topic's partitions, so rows may be missing or extra; have "
          "Debezium take a new snapshot");
    feed.is_empty = event.action == Action::kTruncate || (feed.is_empty && event.after.is_null());
    conveyor_.add(lane, feed.table->change_of(event, old_half, lane.warnings), event.time_ms);
  }

  void read_some(const std::function<void(Feed&, const Event&, const Event*)>& visit) {
    bool has_moved = false;
    throw_if_stopped();
    for (Feed& feed : feeds_) {
      if (!feed.lane.sink) continue;
      conveyor_.attempt(feed.lane, [&] {
        has_moved |= feed.reader.read(
            consumer_, [&](const Event& event, const Event* old_half) { visit(feed, event, old_half); });
      });
    }
    if (!has_moved) consumer_.rest();
  }

  bool all_have(bool (TopicReader::*property)() const) const {
    return std::ranges::all_of(
        feeds_, [&](const Feed& feed) { return !feed.lane.sink || (feed.reader.*property)(); });
  }

  void stage(std::int64_t through_ms, bool is_last) {
    std::map<const Lane*, Feed*> feed_of;
    for (Feed& feed : feeds_) feed_of[&feed.lane] = &feed;
    conveyor_.for_each(conveyor_.open_lanes(), [&](Lane& lane) {
      Feed& feed = *feed_of.at(&lane);
      Conveyor::flush(lane);
      if (feed.reader.has_caught_up()) feed.definition.erase("loading");
      if (feed.definition != lane.sink->record().definition ||
          feed.definition["warnings"].items().size() != lane.lasting_warnings.size())
        define(feed);
    });
    through_ms_ = std::max(through_ms_, through_ms);
    conveyor_.stage([&](const Lane& lane) { return position_of(feed_of.at(&lane)->reader); }, through_ms_,
                    is_last);
    std::vector<Place> staged;
    for (const Feed& feed : feeds_) {
      if (feed.lane.is_open && feed.lane.sink->record().position == position_of(feed.reader))
        staged.append_range(feed.reader.places());
    }
    consumer_.acknowledge(staged);
  }

  Conveyor& conveyor_;
  Consumer consumer_;
  const std::vector<Topic> topics_;
  std::deque<Feed> feeds_;
  std::vector<Place> starts_;
  std::int64_t through_ms_ = 0;
};

}  // namespace

std::vector<TableReport> follow(Conveyor& conveyor) {
  return run_sessions(conveyor, [&] { return Session(conveyor).follow(); });
}

std::vector<TableReport> rehearse(Conveyor& conveyor) {
  Session(conveyor).rehearse();
  return conveyor.outcomes();
}

void tail(Conveyor& conveyor, const std::function<void(const Json&)>& print) {
  Session(conveyor).tail(print);
}

}  // namespace serac::stream::kafka
