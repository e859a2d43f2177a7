#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <deque>
#include "stream/postgres/pgoutput.h"
#include "stream/postgres/source_table.h"

namespace serac::stream::postgres {

// One table's claim on the log.
struct Subscription {
  const SourceTable* table = nullptr;
  Json names;     // The number of the column that has had each name.
  Lsn start = 0;  // It has the transactions that committed before this.
  std::set<std::string>* warnings = nullptr;
  std::function<void(Change)> take;
  // Hears why a change does not fit the table. It then gets no more.
  std::function<void(const std::string& reason)> give_up;
};

// Turns the log's messages into changes to the rows of tables as they are defined now.
class Decoder {
 public:
  explicit Decoder(Lsn start) : position_(start) {}

  void subscribe(Subscription subscription);
  void read(std::string_view message);

  bool is_in_transaction() const { return transaction_.has_value(); }
  // Every transaction that committed before it has been read.
  Lsn position() const { return position_; }
  // Of the transaction under way, or else the last.
  const Begin& latest() const { return latest_; }

 private:
  struct Subscriber : Subscription {
    std::vector<CellMaker> makers;
    bool has_given_up = false;
  };
  struct LeafState {
    Subscriber* subscriber = nullptr;
    RelationLayout layout;
    // For each carried column, its place in a tuple if it has one. Worked out when first needed.
    std::vector<std::optional<std::size_t>> places;
  };

  // Runs `work` if the transaction is news to the subscriber.
  void serve(Subscriber& subscriber, const std::function<void()>& work) const;
  void read_row(const RowMessage& message);
  void read_truncation(const Truncation& truncation);
  std::string make_row(const LeafState& leaf, std::string_view tuple, bool is_key_alone);

  std::deque<Subscriber> subscribers_;
  std::map<std::int64_t, LeafState> leaves_;
  std::optional<Begin> transaction_;
  Begin latest_;
  Lsn position_;
  std::vector<TupleValue> values_;
};

}  // namespace serac::stream::postgres
