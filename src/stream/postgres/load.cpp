#include "stream/postgres/load.h"

#include <algorithm>
#include <mutex>

#include "base/deadline.h"
#include "stream/postgres/review.h"
#include "stream/postgres/snapshot.h"

namespace serac::stream::postgres {
namespace {

void load_table(Conveyor& conveyor, Lane& lane, const Snapshot& snapshot, ThreadPool& pool) {
  const auto table = std::ranges::find(snapshot.tables(), lane.source, &SourceTable::name);
  if (table == snapshot.tables().end() || !table->refusal.empty() ||
      std::ranges::contains(table->leaves, "", &Leaf::membership))
    fail(Fault::kConflict, "the table keeps changing its definition");
  Sink& sink = *lane.sink;
  const OperationType type =
      sink.metadata_location().empty() ? OperationType::kCreate : OperationType::kReplace;
  sink.define(review_table(*table, sink.record().definition, sink.recorded_schema(), {}).schema, table->key,
              define_table(*table));
  sink.clear();

  const std::vector<Piece> pieces = snapshot.divide(*table, stream_threads());
  std::uint64_t bytes = 0;
  for (const Piece& piece : pieces) bytes += piece.bytes;
  conveyor.observer.planned(lane.outcome.table, pieces.size(), bytes);
  std::mutex mutex;
  pool.for_each(pieces.size(), [&](std::size_t index) {
    std::set<std::string> warnings;
    RowWriter writer(sink.maker());
    snapshot.read(pieces[index], warnings, [&](std::string_view row) { writer.add(row); });
    const std::vector<FilePointer> files = writer.finish();
    conveyor.observer.advanced(lane.outcome.table, 1, pieces[index].bytes);
    const std::scoped_lock lock(mutex);
    sink.rows().add(files);
    lane.warnings.merge(warnings);
  });
  sink.advance(lsn_text(snapshot.position()));
  conveyor.publish(lane, type);
}

}  // namespace

Load::Load(Conveyor& conveyor, std::vector<Lane*> lanes) : conveyor_(conveyor), lanes_(std::move(lanes)) {
  for (Lane* lane : lanes_) lane->is_held = true;
  thread_ = in_background([this] {
    run();
    is_done_ = true;
  });
}

Load::~Load() {
  thread_ = {};
  for (Lane* lane : lanes_) lane->is_held = false;
}

void Load::run() {
  const std::int64_t start_ms = now_ms();
  std::optional<Snapshot> snapshot;
  const std::optional<std::string> failure = failure_of([&] { snapshot.emplace(conveyor_.job); });
  ThreadPool pool(stream_threads());
  pool.for_each(lanes_.size(), [&](std::size_t index) {
    Lane& lane = *lanes_[index];
    lane.staged = {};
    lane.staged_through_ms = start_ms;
    conveyor_.attempt(lane, [&] {
      if (!snapshot) throw Error(Fault::kFailed, failure.value_or(""));
      load_table(conveyor_, lane, *snapshot, pool);
    });
  });
}

}  // namespace serac::stream::postgres
