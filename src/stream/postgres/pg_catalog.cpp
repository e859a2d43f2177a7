#include "stream/postgres/pg_catalog.h"

#include <algorithm>
#include <ranges>

#include "base/error.h"
#include "base/hash.h"

namespace serac::stream::postgres {
namespace {

std::int64_t number(const std::string& text) { return parse_integer(text).value_or(0); }

struct Type {
  std::int64_t base = 0;  // Of a domain.
  std::int64_t modifier = -1;
  std::int64_t element = 0;
  char delimiter = 0;
  Strings traits;
  std::shared_ptr<std::set<std::string, std::less<>>> labels;
};

std::map<std::int64_t, Type> read_types(Connection& connection, const std::string& relations) {
  std::map<std::int64_t, Type> types;
  for (const Strings& row : connection.query(cat(R"(
      WITH RECURSIVE used (oid) AS (
        SELECT atttypid FROM pg_attribute WHERE attrelid = ANY ({}) AND attnum > 0
        UNION SELECT CASE typtype WHEN 'd' THEN typbasetype ELSE typelem END FROM pg_type JOIN used USING (oid))
      SELECT oid, typbasetype, typtypmod, CASE WHEN typoutput = 'array_out'::regproc THEN typelem END, typdelim,
             concat((SELECT string_agg(e.oid || ':' || hashtext(enumlabel), ' ') FROM pg_enum e WHERE enumtypid = t.oid),
                    (SELECT string_agg(attnum::text, ',' ORDER BY attnum) FROM pg_attribute
                     WHERE attrelid = typrelid AND attnum > 0 AND NOT attisdropped))
      FROM pg_type t JOIN used USING (oid))",
                                                 relations))) {
    Type& type = types[number(row[0])] = {number(row[1]), number(row[2]), number(row[3]), row[4][0]};
    if (!row[5].empty()) type.traits = split(row[5], ' ');
    std::ranges::sort(type.traits);
  }
  for (const Strings& row : connection.query("SELECT enumtypid, enumlabel FROM pg_enum")) {
    const auto type = types.find(number(row[0]));
    if (type == types.end()) continue;
    if (!type->second.labels) type->second.labels = std::make_shared<std::set<std::string, std::less<>>>();
    type->second.labels->insert(row[1]);
  }
  return types;
}

void resolve_type(SourceColumn& column, std::int64_t modifier, const std::map<std::int64_t, Type>& types) {
  for (std::int64_t oid = column.type_oid;;) {
    const Type& type = types.at(oid);
    if (type.base != 0) {
      oid = type.base;
      if (modifier < 0) modifier = type.modifier;
    } else if (type.element != 0 && column.type.delimiter == 0) {
      oid = type.element;
      column.type.delimiter = types.at(oid).delimiter;
    } else {
      column.type.value = ColumnType::of(oid, modifier);
      column.type.labels = type.labels;
      column.traits = type.traits;
      return;
    }
  }
}

void read_columns(Connection& connection, Relations& relations, const std::string& oids) {
  const std::map<std::int64_t, Type> types = read_types(connection, oids);
  for (const Strings& row : connection.query(cat(R"(
      SELECT attrelid, attnum, attname, atttypid, atttypmod, atthasmissing, attgenerated, attisdropped, xmin
      FROM pg_attribute WHERE attrelid = ANY ({}) AND attnum > 0 ORDER BY 1, 2)",
                                                 oids))) {
    Relation& relation = relations.at(number(row[0]));
    relation.attributes += row[8] + ' ';
    if (row[7] == "t") continue;
    Attribute column{{.number = number(row[1]),
                      .name = row[2],
                      .type_oid = number(row[3]),
                      .has_stored_default = row[5] == "t"},
                     row[6][0]};
    resolve_type(column, number(row[4]), types);
    relation.columns.push_back(std::move(column));
  }
  for (Relation& relation : relations | std::views::values)
    relation.attributes = fingerprint(relation.attributes, 12);
}

void read_indexes(Connection& connection, Relations& relations, const std::string& oids) {
  for (const Strings& row : connection.query(cat(R"(
      SELECT indrelid, indkey, indnkeyatts, indisprimary, indisreplident,
             (SELECT min(oid) FROM pg_constraint WHERE conindid = indexrelid AND contype IN ('p', 'u'))
      FROM pg_index WHERE indrelid = ANY ({}) AND indisunique AND indimmediate AND indisvalid AND indislive
        AND indpred IS NULL AND indexprs IS NULL ORDER BY indexrelid)",
                                                 oids))) {
    Relation& relation = relations.at(number(row[0]));
    UniqueIndex index{.is_primary = row[3] == "t", .is_identity = row[4] == "t", .constraint = row[5]};
    std::set<std::int64_t> numbers;
    for (const std::string& each : split(row[1], ' ') | std::views::take(number(row[2])))
      numbers.insert(number(each));
    for (const Attribute& column : relation.columns) {
      if (numbers.contains(column.number)) index.columns.push_back(column.name);
    }
    std::ranges::sort(index.columns);
    relation.indexes.push_back(std::move(index));
  }
}

}  // namespace

Relations read_relations(Connection& connection, const std::string& publication) {
  Relations relations;
  for (const Strings& row : connection.query(cat(R"(
      SELECT c.oid, format('%I.%I', nspname, relname), relfilenode, m.oid, nspname, relname, relkind,
             relpersistence, relreplident, inhparent, relnatts
      FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
      LEFT JOIN pg_inherits ON relispartition AND inhrelid = c.oid
      LEFT JOIN pg_publication_rel m ON prrelid = c.oid AND prpubid = (SELECT oid FROM pg_publication WHERE pubname = {})
      WHERE (relkind IN ('r', 'p') OR relkind = 'f' AND relispartition) AND relpersistence <> 't' AND c.oid >= 16384)",
                                                 literal(publication)))) {
    relations[number(row[0])] = {
        {.oid = number(row[0]), .sql_name = row[1], .file = row[2], .membership = row[3]},
        row[4],
        row[5],
        row[6][0],
        row[7][0],
        row[8][0],
        number(row[9]),
        number(row[10])};
  }
  return relations;
}

void read_details(Connection& connection, Relations& relations) {
  Strings numbers;
  for (const std::int64_t oid : relations | std::views::keys) numbers.push_back(std::to_string(oid));
  const std::string oids = cat("'{{{}}}'::oid[]", join(numbers, ","));
  read_columns(connection, relations, oids);
  read_indexes(connection, relations, oids);
}

std::string read_origin(Connection& connection, const std::string& publication) {
  return connection.value(cat(R"(
      SELECT concat_ws(' ', system_identifier, left(pg_walfile_name(pg_current_wal_lsn()), 8),
                       (SELECT oid || ' ' || xmin FROM pg_publication WHERE pubname = {}))
      FROM pg_control_system())",
                              literal(publication)));
}

}  // namespace serac::stream::postgres
