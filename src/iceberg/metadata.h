#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/json.h"
#include "base/text.h"

namespace serac {

struct FileCounts {
  std::int64_t data = 0;
  std::int64_t deletes = 0;
};

struct Snapshot {
  std::int64_t id = 0;
  std::optional<std::int64_t> parent_id;
  std::int64_t sequence_number = 0;
  std::int64_t timestamp_ms = 0;
  std::string manifest_list;  // Empty where format 1 names the manifests itself.
  Strings manifests;
  FileCounts total_files;  // By its summary, if that says.
};

struct StatisticsFile {
  std::int64_t snapshot_id = 0;
  std::string path;
  std::uint64_t size = 0;
};

constexpr std::array<std::string_view, 2> kStatisticsLists{"statistics", "partition-statistics"};

constexpr std::string_view kMetadataPath = "write.metadata.path";
// The table properties that tell writers where to put files.
constexpr std::array<std::string_view, 4> kPathProperties{"write.data.path", "write.object-storage.path",
                                                          "write.folder-storage.path", kMetadataPath};

// What serac needs to know of a table's metadata. The JSON stays the record of it.
struct TableMetadata {
  // Throws kDamaged, and kRefused for encryption or a format version above 3.
  explicit TableMetadata(const Json& json);

  // Null if the table does not have it.
  const Snapshot* find_snapshot(std::int64_t id) const;
  const Snapshot* current_snapshot() const { return find_snapshot(current_snapshot_id.value_or(-1)); }

  int format_version;
  std::string uuid;  // Optional in format 1.
  std::string location;
  std::int64_t last_sequence_number;
  std::int64_t last_updated_ms;
  Properties properties;
  std::optional<std::int64_t> current_snapshot_id;
  std::vector<Snapshot> snapshots;
  std::map<std::string, std::int64_t> refs;  // With main, even where the JSON leaves it implied.
  std::vector<StatisticsFile> statistics;    // Of both kinds, for snapshots that the table has.

 private:
  std::map<std::int64_t, std::size_t> snapshot_index_;
};

// Reads a table's or view's metadata file, gzipped or not.
Json parse_metadata_file(std::string_view bytes);
// Gzipped if the name says so.
std::string encode_metadata_file(const Json& metadata, std::string_view name);
// ".metadata.json", or ".gz.metadata.json" where the table asks for gzip.
std::string metadata_file_suffix(const Json& metadata);
bool is_metadata_file_name(std::string_view name);

// The table's or view's UUID, in lower case.
std::string uuid_of(const Json& metadata);
// When the table or view was last changed, as far as it records.
std::int64_t last_change_ms(const Json& metadata);
std::set<std::int64_t> snapshot_ids(const Json& metadata);

// A number in a snapshot's summary, or 0.
std::int64_t summary_count(const Json& snapshot, std::string_view key);
// Those in the files that it removed, and its deletes.
std::int64_t rows_deleted_by(const Json& snapshot);

// Formats 1 and 2 differ in where they keep these.
const Json& current_schema(const Json& metadata);
// With main, even where the JSON leaves it implied.
Json refs_of(const Json& metadata);
// The lowest format version in which a table could have made that snapshot.
int format_version_of_snapshot(const Json& snapshot);
// With the lists of schemas and specs, where format 1 has only one of each, under other keys.
Json with_lists(Json metadata);
std::vector<Json> schemas_of(const Json& metadata);
std::vector<Json> partition_specs_of(const Json& metadata);

}  // namespace serac
