#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "stream/postgres/source_table.h"

namespace serac::stream::postgres {

// Rows of PostgreSQL's system catalogs.

struct UniqueIndex {
  Strings columns;  // Sorted.
  bool is_primary = false;
  bool is_identity = false;
  std::string constraint;
};

struct Attribute : SourceColumn {
  char generated = 0;  // s for stored, v for virtual.
};

struct Relation : Leaf {
  std::string schema;
  std::string name;
  char kind = 0;            // r for plain, p for partitioned, f for foreign.
  char persistence = 0;     // p for logged.
  char identity = 0;        // d for default, i for an index, f for full, n for nothing.
  std::int64_t parent = 0;  // Of a partition.
  std::int64_t highest_number = 0;
  // These two are filled by read_details.
  std::vector<Attribute> columns;
  std::vector<UniqueIndex> indexes;  // Those that hold at every moment, for every row.
};

using Relations = std::map<std::int64_t, Relation>;

Relations read_relations(Connection& connection, const std::string& publication);
void read_details(Connection& connection, Relations& relations);
std::string read_origin(Connection& connection, const std::string& publication);

}  // namespace serac::stream::postgres
