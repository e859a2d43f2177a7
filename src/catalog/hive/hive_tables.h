#pragma once

#include <set>

#include "catalog/catalog.h"
#include "catalog/hive/metastore.h"

namespace serac {

struct HiveColumn {
  std::string name;
  std::string type;
  std::string comment;
};

// A table's own folder, or one of its partitions.
struct HiveFolder {
  Strings values;
  std::string location;
  std::string format;  // The classes of its input format and SerDe.

  bool operator==(const HiveFolder&) const = default;
};

struct HiveTable {
  TableId id;
  std::string type;
  std::string birth;  // What tells it from another table of that name, as far as anything does.
  std::vector<HiveColumn> columns;
  std::vector<HiveColumn> partition_keys;
  Properties parameters;
  HiveFolder folder;
  Properties serde_parameters;
};

// Which writes of a transactional table have committed.
struct CommittedWrites {
  struct Numbers {
    std::int64_t highest = 0;
    std::set<std::int64_t> open;
    std::set<std::int64_t> aborted;

    bool has_committed(std::int64_t number) const {
      return number <= highest && !open.contains(number) && !aborted.contains(number);
    }
  };

  Numbers transactions;
  Numbers writes;
};

// Reads a metastore's own tables, whatever their format. Thread-safe.
class HiveTables {
 public:
  explicit HiveTables(const Properties& properties);

  Strings names(const std::string& database) const;
  std::optional<HiveTable> table(const TableId& id) const;
  // For a table without partition keys, its own folder.
  std::vector<HiveFolder> folders(const HiveTable& table) const;
  // As many as folders() would give, for far less.
  std::size_t count_folders(const HiveTable& table) const;
  CommittedWrites committed_writes(const TableId& id) const;
  // Such as "primary key pk_orders", as far as the metastore's version has them.
  Strings constraints_and_indexes(const TableId& id) const;
  Strings functions(const std::string& database) const;

 private:
  Thrift ask_about(const TableId& id, std::string_view method, Thrift third) const;
  Strings partition_names(const TableId& id) const;

  Metastore metastore_;
};

}  // namespace serac
