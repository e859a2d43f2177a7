#pragma once

#include <mutex>
#include <set>

#include "iceberg/columnar/footer.h"

namespace serac {

// Holds the files of a table, which name their columns and give them no ids, against its schema.
// Thread-safe.
class ColumnMatcher {
 public:
  // The last `partition_keys` columns of `schema` are never read from files.
  ColumnMatcher(Json schema, std::size_t partition_keys);

  // Returns the file's metrics by field id. Throws kRefused if it would be misread, and NotCarried
  // for a kind of file that cannot be read at all.
  std::vector<ColumnMetrics> match(const Footer& footer);

  // `earlier`, with every spelling that the files have. Dropped columns stay in it, for old snapshots.
  Json name_mapping(const Json& earlier) const;
  Strings warnings() const;

 private:
  void match_fields(const Json& record, const std::vector<FileColumn>& stored,
                    std::vector<ColumnMetrics>& metrics);
  void match_column(const Json& type, std::int64_t id, const FileColumn& stored,
                    std::vector<ColumnMetrics>& metrics);
  void note_cautions(const Footer& footer);
  Json mapping_of(const Json& type, const Json& earlier) const;

  Json schema_;
  std::set<std::string> partition_keys_;
  mutable std::mutex mutex_;                // Guards the rest.
  FileFormat format_ = FileFormat::kOther;  // Of the file in hand.
  std::map<std::int64_t, std::set<std::string>> spellings_;
  std::set<std::string> warnings_;
};

}  // namespace serac
