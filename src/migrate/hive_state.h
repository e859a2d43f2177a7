#pragma once

#include "base/thread_pool.h"
#include "catalog/hive/hive_tables.h"

namespace serac {

struct HiveFile {
  std::size_t folder = 0;  // Among the state's.
  std::string path;
  std::uint64_t size = 0;
  // Changes when it is written again, and not when its table or partition is moved.
  std::string stamp;

  bool operator==(const HiveFile&) const = default;
};

// A Hive table and the files that a query of it reads, at about one moment.
struct HiveState {
  // Throws NotCarried, and kNotFound if the table is not there.
  HiveState(const HiveTables& hive, const Storage& storage, const TableId& id, ThreadPool& pool);

  // Lists the same folders again.
  std::vector<HiveFile> list_files(const Storage& storage, ThreadPool& pool) const;
  std::string files_fingerprint() const;
  // Of all that its Iceberg table depends on.
  std::string fingerprint(bool with_paths, bool with_properties) const;
  // "day=2026-01-31/region=north", or nothing for a table without partitions.
  std::string partition_name(std::size_t folder) const;

  const HiveTables& metastore;
  HiveTable table;
  Json schema;
  std::optional<CommittedWrites> committed;
  std::vector<HiveFolder> folders;
  std::vector<HiveFile> files;
};

}  // namespace serac
