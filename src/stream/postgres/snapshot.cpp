#include "stream/postgres/snapshot.h"

#include <algorithm>

#include "base/bytes.h"
#include "base/error.h"
#include "stream/postgres/binary_values.h"
#include "stream/postgres/slot.h"

namespace serac::stream::postgres {
namespace {

constexpr std::int64_t kFewestPages = 2048;
constexpr std::int64_t kMostPages = 24'576;
constexpr std::uint64_t kUsualPageBytes = 8 * kKiB;

// COPY writes no other escapes than these, and a doubled backslash.
void unescape(std::string_view field, std::string& text) {
  constexpr std::string_view kLetters = "bfnrtv";
  constexpr std::string_view kMeanings = "\b\f\n\r\t\v";
  text.clear();
  for (std::size_t at = field.find('\\'); at != std::string_view::npos && at + 1 < field.size();
       at = field.find('\\')) {
    const std::size_t known = kLetters.find(field[at + 1]);
    text += field.substr(0, at);
    text += known == std::string_view::npos ? field[at + 1] : kMeanings[known];
    field.remove_prefix(at + 2);
  }
  text += field;
}

void copy_binary_rows(Connection& connection, const std::string& select,
                      const std::vector<const SourceColumn*>& columns, const std::vector<CellMaker>& makers,
                      const RowVisitor& visit) {
  std::string row;
  std::size_t header = 19;
  const std::function<void(std::string_view)> take_tuple = [&](std::string_view tuple) {
    const auto take = [&](std::size_t count) {
      if (count > tuple.size()) fail(Fault::kDamaged, "COPY has sent a row that is cut short");
      return std::exchange(tuple, tuple.substr(count)).substr(0, count);
    };
    take(std::exchange(header, 0));
    if (load_big_endian<std::int16_t>(take(2)) < 0) return;  // The trailer.
    row.clear();
    for (std::size_t index = 0; index < columns.size(); ++index) {
      const auto length = load_big_endian<std::int32_t>(take(4));
      length < 0 ? append_length(row, Cell::kNull)
                 : append_binary(row, *columns[index], makers[index], take(static_cast<std::size_t>(length)));
    }
    visit(row);
  };
  connection.start_copy(cat("COPY ({}) TO STDOUT (FORMAT binary)", select));
  while (connection.receive(take_tuple)) connection.wait(100);
}

}  // namespace

void copy_rows(Connection& connection, const std::string& select, const std::vector<CellMaker>& makers,
               const RowVisitor& visit) {
  std::string row;
  std::string text;
  const std::function<void(std::string_view)> take_line = [&](std::string_view line) {
    line.remove_suffix(line.ends_with('\n') ? 1 : 0);
    const bool has_escapes = line.contains('\\');
    row.clear();
    for (const CellMaker& maker : makers) {
      const std::string_view field = line.substr(0, line.find('\t'));
      line.remove_prefix(std::min(field.size() + 1, line.size()));
      if (!has_escapes || !field.contains('\\')) {
        maker.append(row, field);
      } else if (field == "\\N") {
        append_length(row, Cell::kNull);
      } else {
        unescape(field, text);
        maker.append(row, text);
      }
    }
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
