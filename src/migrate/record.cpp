#include "migrate/record.h"

#include <algorithm>
#include <cctype>

#include "storage/path.h"
#include "table/digest.h"

namespace serac {
namespace {

std::string key_of(std::string_view name) { return cat("{}migration.{}", kRecordPrefix, name); }

}  // namespace

std::optional<MigrationRecord> MigrationRecord::read(const Migrator& migrator, const CatalogEntry& entry) {
  const auto text = [&](std::string_view name) { return entry.metadata["properties"][key_of(name)].text(); };
  if (text("source-catalog") != catalog_fingerprint(*migrator.source)) return std::nullopt;
  return MigrationRecord{text("source-catalog"),
                         text("birth"),
                         text("files"),
                         text("state"),
                         text("generation"),
                         Json::parse_or_null(text("carried")).strings(),
                         text("digest") == state_digest(entry.metadata)};
}

void MigrationRecord::write(Json& metadata) const {
  for (const auto& [name, value] : Properties{{"source-catalog", source_catalog},
                                              {"birth", birth},
                                              {"files", files},
                                              {"state", state},
                                              {"generation", generation},
                                              {"carried", Json(carried).dump()},
                                              {"digest", state_digest(metadata)}}) {
    metadata.edit("properties").set(key_of(name), value);
  }
}

std::string wanted_state(const Migration& job, const HiveState& hive) {
  return cat("{}-{}", hive.fingerprint(job.data == DataChoice::kShared, job.carries_properties),
             job.snapshots_kept);
}

std::string path_in_table(const Migration& job, const Json& metadata, const std::string& generation,
                          const HiveFile& file) {
  constexpr std::size_t kLongestName = 100;
  if (job.data == DataChoice::kShared) return file.path;
  // Hive gives other content the same name again, so the stamp is part of it.
  std::string name(file_name(file.path).substr(0, kLongestName));
  std::ranges::replace_if(
      name, [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '.' && letter != '-'; },
      '_');
  return cat("{}/data/{}-{}-{}", metadata.string("location"), file.stamp, generation, name);
}

}  // namespace serac
