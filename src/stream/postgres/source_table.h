#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "config/config.h"
#include "stream/postgres/connection.h"
#include "stream/postgres/values.h"

namespace serac::stream::postgres {

struct SourceColumn {
  std::int64_t number = 0;
  std::string name;
  std::int64_t type_oid = 0;
  ColumnType type;
  Strings traits;  // What the text of its values hangs on, such as an enum's labels.
  bool is_carried = true;
  bool has_stored_default = false;  // Rows that are older than the column read as that.
};

// A table that holds rows: the table itself, or one of its partitions.
struct Leaf {
  std::int64_t oid = 0;
  std::string sql_name;
  std::string file;        // Changes when it is truncated or rewritten.
  std::string attributes;  // Changes when a column is altered in any way.
  std::string membership;  // Of the publication, since it last joined; empty if it is out.
};

// A table as the server's catalog has it.
struct SourceTable {
  std::vector<const SourceColumn*> carried() const;
  std::vector<CellMaker> cell_makers(std::set<std::string>& noted) const;
  // "SELECT its carried columns FROM ONLY leaf".
  std::string select_from(const Leaf& leaf) const;

  std::string name;  // schema.table
  TableId target;
  std::int64_t oid = 0;
  std::string origin;  // The server, its timeline and the publication.
  std::vector<SourceColumn> columns;
  std::int64_t highest_number = 0;  // Of any column that it has had.
  Strings key;                      // Empty if only whole rows tell rows apart.
  std::string key_constraint;
  bool is_partitioned = false;
  std::vector<Leaf> leaves;
  std::string refusal;  // Why it must not be published, with the remedy.
  Strings warnings;
};

// The tables that the stream covers, by name. The caller must be in a transaction with one snapshot.
std::vector<SourceTable> read_source_tables(Connection& connection, const Stream& job);
// The same, in a transaction of its own.
std::vector<SourceTable> survey_tables(Connection& connection, const Stream& job);

}  // namespace serac::stream::postgres
