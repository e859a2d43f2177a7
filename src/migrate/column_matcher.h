#pragma once

#include <mutex>
#include <set>

#include "catalog/hive/hive_tables.h"
#include "migrate/stored_names.h"

namespace serac {

// Holds the files of a table, which name their columns and give them no ids, against its schema.
// Thread-safe.
class ColumnMatcher {
 public:
  // `schema` is that of `table`, with ids. Its partition keys are never read from files.
  ColumnMatcher(Json schema, const HiveTable& table);

  // Returns the file's metrics by field id. Throws kRefused if it would be misread, and NotCarried
  // for a kind of file that cannot be read at all.
  std::vector<ColumnMetrics> match(const Footer& footer);

  Json name_mapping(const Json& earlier) const;
  Strings warnings() const;

 private:
  void match_fields(const Json& record, const std::vector<FileColumn>& stored,
                    std::vector<ColumnMetrics>& metrics);
  void match_column(const Json& type, std::int64_t id, const FileColumn& stored,
                    std::vector<ColumnMetrics>& metrics);
  void refuse_other_positions(const Footer& footer) const;
  void note_cautions(const Footer& footer);

  Json schema_;
  const bool is_positional_;
  std::set<std::string> partition_keys_;
  mutable std::mutex mutex_;                // Guards the rest.
  FileFormat format_ = FileFormat::kOther;  // Of the file in hand.
  StoredNames names_;
  std::set<std::string> warnings_;
};

}  // namespace serac
