#include "stream/postgres/snapshot.h"

#include <algorithm>
#include <utility>

#include "base/bytes.h"
#include "base/error.h"
#include "stream/postgres/binary_values.h"
#include "stream/postgres/copy_format.h"
#include "stream/postgres/slot.h"

namespace serac::stream::postgres {
namespace {

constexpr std::int64_t kFewestPages = 2048;
constexpr std::int64_t kMostPages = 24'576;
constexpr std::uint64_t kUsualPageBytes = 8 * kKiB;

void copy_binary_rows(Connection& connection, const std::string& select,
                      const std::vector<const SourceColumn*>& columns, const std::vector<CellMaker>& makers,
                      const RowVisitor& visit) {
  std::string row;
  bool is_first = true;
  const std::function<void(std::string_view)> take_tuple = [&](std::string_view tuple) {
    if (parse_copy_tuple(tuple, std::exchange(is_first, false), columns, makers, row)) visit(row);
  };
  connection.start_copy(cat("COPY ({}) TO STDOUT (FORMAT binary)", select));
  while (connection.receive(take_tuple)) connection.wait(100);
}

}  // namespace

void copy_rows(Connection& connection, const std::string& select, const std::vector<CellMaker>& makers,
               const RowVisitor& visit) {
  std::string row;
  const std::function<void(std::string_view)> take_line = [&](std::string_view line) {
    parse_copy_line(line, makers, row);
    visit(row);
  };
  connection.start_copy(cat("COPY ({}) TO STDOUT", select));
  while (connection.receive(take_line)) connection.wait(100);
}

Snapshot::Snapshot(const Stream& job) : job_(job), exporter_(job.postgres, Connection::Kind::kReplication) {
  const Strings made =
      exporter_
          .query_patiently(cat("CREATE_REPLICATION_SLOT {} TEMPORARY LOGICAL pgoutput EXPORT_SNAPSHOT",
                               temporary_slot_name()))
          .at(0);
  position_ = parse_lsn(made.at(1));
  name_ = made.at(2);
  const std::unique_ptr<Connection> connection = join();
  tables_ = read_source_tables(*connection, job);
  // Asking for the true size would wait for any session that has a table locked.
  for (const Strings& row : connection->query("SELECT oid, relpages FROM pg_class WHERE relkind = 'r'"))
    pages_[parse_integer(row[0]).value_or(0)] = parse_integer(row[1]).value_or(0);
}

std::unique_ptr<Connection> Snapshot::join() const {
  auto connection = std::make_unique<Connection>(job_.postgres);
  connection->query(
      cat("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET TRANSACTION SNAPSHOT {}; "
          "SET max_parallel_workers_per_gather = 0; SET synchronize_seqscans = off",
          literal(name_)));
  return connection;
}

std::vector<Piece> Snapshot::divide(const SourceTable& table, std::size_t readers) const {
  std::vector<Piece> pieces;
  for (const Leaf& leaf : table.leaves) {
    const std::int64_t pages = pages_.at(leaf.oid);
    const auto turns = static_cast<std::int64_t>(readers);
    const std::int64_t count =
        std::clamp<std::int64_t>(pages / kFewestPages, 1, ((pages / (kMostPages * turns)) + 1) * turns);
    for (std::int64_t index = 0; index < count; ++index) {
      pieces.push_back({&table, &leaf, pages * index / count,
                        index + 1 == count ? 0 : pages * (index + 1) / count,
                        static_cast<std::uint64_t>(pages / count) * kUsualPageBytes});
    }
  }
  return pieces;
}

void Snapshot::read(const Piece& piece, std::set<std::string>& warnings, const RowVisitor& visit) const {
  const std::unique_ptr<Connection> connection = join();
  const std::string name = literal(piece.leaf->sql_name);
  if (connection->value(cat("SELECT to_regclass({}) IS NOT NULL", name)) == "t")
    connection->query_patiently(cat("LOCK TABLE ONLY {} IN ACCESS SHARE MODE", piece.leaf->sql_name));
  if (connection->value(cat("SELECT pg_relation_filenode(to_regclass({}))", name)) != piece.leaf->file)
    fail(Fault::kConflict, "{} was rewritten, truncated or renamed while it was read", piece.leaf->sql_name);
  std::string select = piece.table->select_from(*piece.leaf) + " WHERE true";
  if (piece.first_page > 0) select += cat(" AND ctid >= '({},0)'", piece.first_page);
  if (piece.end_page > 0) select += cat(" AND ctid < '({},0)'", piece.end_page);
  const std::vector<const SourceColumn*> columns = piece.table->carried();
  const std::vector<CellMaker> makers = piece.table->cell_makers(warnings);
  const bool is_binary =
      std::ranges::all_of(columns, [](const SourceColumn* column) { return has_binary_form(*column); });
  is_binary ? copy_binary_rows(*connection, select, columns, makers, visit)
            : copy_rows(*connection, select, makers, visit);
}

}  // namespace serac::stream::postgres
