#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "catalog/catalog.h"
#include "iceberg/write/file_set.h"

namespace serac {

// Writes a small table of format 2, with the columns id and note, for the demo, the doctor's trial and tests.
// Each change is one commit. It must be the table's only writer.
class SampleTable {
 public:
  // Creates the table, and its namespace if need be.
  SampleTable(Catalog& catalog, TableId id, const std::string& location);

  const CatalogEntry& entry() const { return entry_; }

  // Adds one data file, in `folder` or the table's own, and returns its path.
  std::string append(std::int64_t rows, const std::string& folder = "");

  // Adds a position delete file, and returns its path.
  std::string delete_rows(const std::string& data_file, const std::vector<std::int64_t>& positions);
  // Merges the manifests, leaving out `dropped_file` if given.
  void merge_manifests(const std::string& dropped_file = "");
  // Drops every snapshot but the current one, and deletes the manifests that only they had.
  void expire_snapshots();

  void add(DataFile file);
  // Commits the metadata as `edit` leaves it.
  void change(const std::function<void(Json& metadata, std::int64_t time_ms)>& edit);

 private:
  void commit_snapshot(const SnapshotEdit& edit);
  std::string new_path(std::string_view suffix) const;

  void commit_and_load(const CatalogEntry* base, Json metadata);

  Catalog& catalog_;
  TableId id_;
  CatalogEntry entry_;
  FileSet files_;
  std::int64_t next_row_ = 1;
};

}  // namespace serac
