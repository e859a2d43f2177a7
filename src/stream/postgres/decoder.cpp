#include "stream/postgres/decoder.h"

#include <algorithm>

#include "base/error.h"
#include "stream/postgres/review.h"

namespace serac::stream::postgres {
namespace {

// Throws kDamaged if the layout is not one that the table can have had since its last load.
std::vector<std::optional<std::size_t>> place_columns(const RelationLayout& layout,
                                                      const Subscription& subscription) {
  const SourceTable& table = *subscription.table;
  std::map<std::int64_t, std::size_t> place_of;
  for (std::size_t place = 0; place < layout.columns.size(); ++place) {
    const std::optional<std::int64_t> number =
        subscription.names.optional_integer(layout.columns[place].name);
    if (!number || !place_of.emplace(*number, place).second)
      fail(Fault::kDamaged, "the log has a column {}, which the table has not", layout.columns[place].name);
  }
  std::vector<std::optional<std::size_t>> places;
  std::size_t identity_columns = 0;
  for (const SourceColumn* column : table.carried()) {
    const auto found = place_of.lower_bound(column->number);
    // Only a column that is newer than the change is missing from it.
    if (found == place_of.end()) {
      places.emplace_back();
      continue;
    }
    const RelationLayout::Column& sent = layout.columns[found->second];
    if (found->first != column->number || !is_same_type(sent.type_oid, column->type_oid))
      fail(Fault::kDamaged, "the log has column {} in another form", column->name);
    places.emplace_back(found->second);
    identity_columns += sent.is_identity && std::ranges::contains(table.key, column->name) ? 1 : 0;
  }
  const auto flagged =
      static_cast<std::size_t>(std::ranges::count_if(layout.columns, &RelationLayout::Column::is_identity));
  if (!layout.sends_whole_rows &&
      (table.key.empty() || identity_columns != table.key.size() || flagged != identity_columns))
    fail(Fault::kDamaged, "the log has changes that go by another key");
  return places;
}

}  // namespace

void Decoder::subscribe(Subscription subscription) {
  Subscriber& subscriber = subscribers_.emplace_back(std::move(subscription));
  subscriber.makers = subscriber.table->cell_makers(*subscriber.warnings);
  for (const Leaf& leaf : subscriber.table->leaves) leaves_[leaf.oid].subscriber = &subscriber;
}

void Decoder::read(std::string_view message) {
  LogMessage parsed = parse_message(message);
  if (const auto* row = std::get_if<RowMessage>(&parsed)) return read_row(*row);
  if (const auto* truncation = std::get_if<Truncation>(&parsed)) return read_truncation(*truncation);
  if (const auto* begin = std::get_if<Begin>(&parsed)) transaction_ = latest_ = *begin;
  if (const auto* progress = std::get_if<Progress>(&parsed)) {
    if (progress->ends_transaction) transaction_.reset();
    if (!transaction_) position_ = std::max(position_, progress->position);
  }
  if (auto* layout = std::get_if<RelationLayout>(&parsed);
      layout != nullptr && leaves_.contains(layout->oid)) {
    LeafState& leaf = leaves_.at(layout->oid);
    leaf.layout = std::move(*layout);
    leaf.places.clear();
  }
}

void Decoder::serve(Subscriber& subscriber, const std::function<void()>& work) const {
  if (subscriber.has_given_up || latest_.commit_start < subscriber.start) return;
  try {
    work();
  } catch (const Error& error) {
    if (error.fault() != Fault::kDamaged && error.fault() != Fault::kRefused) throw;
    subscriber.has_given_up = true;
    subscriber.give_up(error.what());
  }
}

void Decoder::read_row(const RowMessage& message) {
  const auto found = leaves_.find(message.oid);
  if (found == leaves_.end()) return;
  const auto work = [&] {
    LeafState& leaf = found->second;
    if (leaf.places.empty()) leaf.places = place_columns(leaf.layout, *leaf.subscriber);
    leaf.subscriber->take({message.action, make_row(leaf, message.before, !leaf.layout.sends_whole_rows),
                           make_row(leaf, message.after, false)});
  };
  serve(*found->second.subscriber, std::cref(work));
}

std::string Decoder::make_row(const LeafState& leaf, std::string_view tuple, bool is_key_alone) {
  std::string row;
  if (tuple.empty()) return row;
  split_tuple(tuple, values_);
  if (values_.size() != leaf.layout.columns.size())
    fail(Fault::kDamaged, "the log has a row that does not fit its table's columns");
  row.reserve(tuple.size() + (4 * leaf.places.size()));
  for (std::size_t index = 0; const std::optional<std::size_t>& place : leaf.places) {
    TupleValue value = place ? values_[*place] : TupleValue{'n'};
    if (is_key_alone && value.kind == 'n') value.kind = 'u';
    const CellMaker& maker = leaf.subscriber->makers[index++];
    value.kind == 't' ? maker.append(row, value.text)
                      : append_length(row, value.kind == 'u' ? Cell::kUnchanged : Cell::kNull);
  }
  return row;
}

void Decoder::read_truncation(const Truncation& truncation) {
  std::map<Subscriber*, std::size_t> counts;
  for (const std::int64_t oid : truncation.oids) {
    if (leaves_.contains(oid)) ++counts[leaves_.at(oid).subscriber];
  }
  for (const auto& count : counts) {
    serve(*count.first, [&] {
      if (count.second < count.first->table->leaves.size())
        fail(Fault::kDamaged, "a partition was truncated");
      count.first->take({Action::kTruncate});
    });
  }
}

}  // namespace serac::stream::postgres
