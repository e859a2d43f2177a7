#pragma once

#include <functional>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "stream/postgres/source_table.h"
#include "stream/sink/live_rows.h"

namespace serac::stream::postgres {

// A run of a leaf's pages.
struct Piece {
  const SourceTable* table = nullptr;
  const Leaf* leaf = nullptr;
  std::int64_t first_page = 0;
  std::int64_t end_page = 0;  // 0 is the leaf's end.
  std::uint64_t bytes = 0;
};

// The database as it was at one place in the log. Making one waits for the transactions under way.
class Snapshot {
 public:
  explicit Snapshot(const Stream& job);

  // It has the transactions that committed before this, and no others.
  Lsn position() const { return position_; }
  const std::vector<SourceTable>& tables() const { return tables_; }

  // For about `readers` at once. Both are thread-safe.
  std::vector<Piece> divide(const SourceTable& table, std::size_t readers) const;
  // Throws kConflict if the leaf has been rewritten since, which would make it read as empty.
  void read(const Piece& piece, std::set<std::string>& warnings, const RowVisitor& visit) const;

 private:
  std::unique_ptr<Connection> join() const;

  const Stream& job_;
  Connection exporter_;  // Its next command would end the export.
  std::string name_;
  Lsn position_ = 0;
  std::vector<SourceTable> tables_;
  std::map<std::int64_t, std::int64_t> pages_;  // By leaf.
};

// Runs COPY on `select`, which must give the table's carried columns.
void copy_rows(Connection& connection, const std::string& select, const std::vector<CellMaker>& makers,
               const RowVisitor& visit);

}  // namespace serac::stream::postgres
