#include "stream/postgres/source_table.h"

#include <algorithm>
#include <ranges>

#include "base/error.h"
#include "stream/conveyor.h"
#include "stream/postgres/pg_catalog.h"

namespace serac::stream::postgres {
namespace {

using Leaves = std::vector<const Relation*>;

// From this version on, the log can carry stored generated columns.
constexpr int kSendsGenerated = 18;

const UniqueIndex* find_index(const Relation& relation,
                              const std::function<bool(const UniqueIndex&)>& is_wanted) {
  const auto found = std::ranges::find_if(relation.indexes, is_wanted);
  return found == relation.indexes.end() ? nullptr : &*found;
}

const UniqueIndex* identity_of(const Relation& leaf) {
  return find_index(leaf, [&](const UniqueIndex& index) {
    return leaf.identity == 'd' ? index.is_primary : leaf.identity == 'i' && index.is_identity;
  });
}

// An entry of exclude-columns.
struct Exclusion {
  explicit Exclusion(const std::string& entry)
      : text(entry),
        tables(Scope::parse(entry.substr(0, entry.rfind('.')))),
        column(entry.substr(entry.rfind('.') + 1)) {}

  std::string text;
  Scope tables;
  std::string column;
};

// What has been renamed must not come through under its new name.
void refuse_stale_exclusion(const Exclusion& exclusion, std::vector<SourceTable>& tables) {
  const auto is_named = [&](const SourceTable& table) {
    return exclusion.text == cat("{}.{}", table.name, exclusion.column);
  };
  const bool has_lost_table = !exclusion.text.contains('*') && std::ranges::none_of(tables, is_named);
  for (SourceTable& table : tables) {
    const auto column = std::ranges::find(table.columns, exclusion.column, &SourceColumn::name);
    if (column == table.columns.end() ? is_named(table) : has_lost_table && column->is_carried)
      table.refusal =
          cat("exclude-columns names {}, which is no column of the stream's tables, and may be one of this "
              "table's",
              exclusion.text);
  }
}

void choose_columns(SourceTable& table, const Relation& root, const Leaves& leaves,
                    const std::vector<Exclusion>& exclusions, int version) {
  for (const Attribute& attribute : root.columns) {
    SourceColumn& column = table.columns.emplace_back(attribute);
    column.is_carried = std::ranges::none_of(exclusions, [&](const Exclusion& one) {
      return one.column == column.name && one.tables.matches({{root.schema}, root.name});
    });
    for (const Relation* leaf : leaves) {
      const auto own = std::ranges::find(leaf->columns, column.name, &Attribute::name);
      if (own == leaf->columns.end()) continue;
      column.has_stored_default |= own->has_stored_default;
      if (own->generated == 'v' && leaf->identity == 'f') {
        table.refusal =
            cat("publishing a table with a virtual column and REPLICA IDENTITY FULL makes its updates fail. "
                "Give it a primary key, and run: ALTER TABLE {} REPLICA IDENTITY DEFAULT",
                leaf->sql_name);
      }
      if (!column.is_carried || own->generated == 0 || (own->generated == 's' && version >= kSendsGenerated))
        continue;
      column.is_carried = false;
      table.warnings.push_back(
          cat("column {} is left out: it is generated, and the log does not carry it", column.name));
    }
  }
  if (table.carried().empty()) table.refusal = "it has no column to carry";
}

void choose_key(SourceTable& table, const Relation& root, const Leaves& leaves) {
  const auto is_carried = [&](const UniqueIndex& index) {
    return std::ranges::all_of(table.columns, [&](const SourceColumn& column) {
      return column.is_carried || !std::ranges::contains(index.columns, column.name);
    });
  };
  const UniqueIndex* key = nullptr;
  std::string fixes;
  for (const Relation* leaf : leaves) {
    if (leaf->identity == 'f') continue;
    const UniqueIndex* own = identity_of(*leaf);
    // Only the root's index makes a key unique across the partitions.
    const UniqueIndex* shared = find_index(
        root, [&](const UniqueIndex& index) { return own != nullptr && index.columns == own->columns; });
    if (key == nullptr) key = shared;
    if (shared == nullptr || shared != key || !is_carried(*key))
      fixes += cat(" ALTER TABLE {} REPLICA IDENTITY FULL;", leaf->sql_name);
  }
  if (!fixes.empty()) {
    table.refusal =
        key != nullptr && !is_carried(*key)
            ? "a column of its key is excluded or generated, so the log must carry whole rows. Run:" + fixes
            : "it has no replica identity that tells its rows apart, and publishing it could make the "
              "application's updates and deletes fail. "
              "Give it a primary key that is not deferrable, or run:" +
                  fixes;
  }
  if (key == nullptr)
    key = find_index(root, [&](const UniqueIndex& index) { return index.is_primary && is_carried(index); });
  if (key == nullptr) return;
  table.key = key->columns;
  table.key_constraint = key->constraint;
}

SourceTable describe(const Relation& root, const Leaves& leaves, const Stream& job,
                     const std::vector<Exclusion>& exclusions, int version) {
  SourceTable table{.name = cat("{}.{}", root.schema, root.name),
                    .target = target_of(job, root.schema, root.name),
                    .oid = root.oid,
                    .highest_number = root.highest_number,
                    .is_partitioned = root.kind == 'p'};
  choose_columns(table, root, leaves, exclusions, version);
  choose_key(table, root, leaves);
  for (const Relation* leaf : leaves) {
    table.leaves.push_back(static_cast<const Leaf&>(*leaf));
    if (leaf->persistence != 'p')
      table.refusal =
          cat("the log has nothing of an unlogged table. Run: ALTER TABLE {} SET LOGGED", leaf->sql_name);
    if (leaf->kind == 'f')
      table.refusal =
          cat("its partition {} is a foreign table, of which the log has nothing", leaf->sql_name);
  }
  return table;
}

void refuse_namesakes(std::vector<SourceTable>& tables) {
  std::map<std::string, const SourceTable*> owners;
  for (SourceTable& table : tables) {
    // Some catalogs fold case.
    const auto [owner, is_first] = owners.emplace(to_lower(table.target.name), &table);
    if (is_first) continue;
    table.refusal = cat("{} and {} would both become {}; carry one of them in another stream",
                        owner->second->name, table.name, table.target.to_string());
    table.target.name = cat("{} ({})", table.target.name, table.name);
  }
}

}  // namespace

std::vector<const SourceColumn*> SourceTable::carried() const {
  std::vector<const SourceColumn*> found;
  for (const SourceColumn& column : columns) {
    if (column.is_carried) found.push_back(&column);
  }
  return found;
}

std::vector<CellMaker> SourceTable::cell_makers(std::set<std::string>& noted) const {
  std::vector<CellMaker> makers;
  for (const SourceColumn* column : carried())
    makers.emplace_back(column->name, column->type, noted, std::ranges::contains(key, column->name));
  return makers;
}

std::string SourceTable::select_from(const Leaf& leaf) const {
  Strings names;
  for (const SourceColumn* column : carried()) names.push_back(identifier(column->name));
  return cat("SELECT {} FROM ONLY {}", join(names, ", "), leaf.sql_name);
}

std::vector<SourceTable> read_source_tables(Connection& connection, const Stream& job) {
  Relations relations = read_relations(connection, job.slot);
  // A partition belongs to the highest table above it that the stream covers.
  std::map<std::int64_t, std::int64_t> root_of;
  for (const std::int64_t oid : relations | std::views::keys) {
    for (auto above = relations.find(oid); above != relations.end();
         above = relations.find(above->second.parent)) {
      const TableId name{{above->second.schema}, above->second.name};
      if (std::ranges::any_of(job.tables, [&](const Scope& scope) { return scope.matches(name); }))
        root_of[oid] = above->first;
    }
  }
  std::erase_if(relations, [&](const auto& pair) { return !root_of.contains(pair.first); });
  read_details(connection, relations);

  std::map<std::int64_t, Leaves> leaves;
  for (const auto& [oid, root] : root_of) {
    Leaves& of_root = leaves[root];
    if (relations.at(oid).kind != 'p') of_root.push_back(&relations.at(oid));
  }
  const std::string origin = read_origin(connection, job.slot);
  const std::vector<Exclusion> exclusions(job.excluded_columns.begin(), job.excluded_columns.end());
  std::vector<SourceTable> tables;
  for (const auto& [root, of_root] : leaves) {
    tables.push_back(describe(relations.at(root), of_root, job, exclusions, connection.server_version()));
    tables.back().origin = origin;
  }
  for (const Exclusion& exclusion : exclusions) refuse_stale_exclusion(exclusion, tables);
  refuse_namesakes(tables);
  std::ranges::sort(tables, {}, &SourceTable::name);
  return tables;
}

std::vector<SourceTable> survey_tables(Connection& connection, const Stream& job) {
  connection.query("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY");
  std::vector<SourceTable> tables = read_source_tables(connection, job);
  connection.query("COMMIT");
  return tables;
}

}  // namespace serac::stream::postgres
