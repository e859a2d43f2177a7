#pragma once

#include <cstdint>
#include <vector>

#include "replicate/source_files.h"
#include "replicate/survey.h"

namespace serac {

struct PlannedManifest {
  std::string path;
  std::uint64_t entries = 0;
};

// What the target lacks. It does not list data files, of which there may be millions.
struct Plan {
  std::vector<const Snapshot*> snapshots;
  std::vector<PlannedManifest> manifests;
  std::vector<StatisticsFile> statistics;
  std::uint64_t files = 0;
  std::uint64_t bytes = 0;
  Strings warnings;
};

// A data, delete or statistics file that the target lacks.
struct MissingFile {
  std::string path;  // As the source records it.
  std::uint64_t size = 0;
  std::optional<FileFormat> delete_format;  // Set if it holds paths.

  // Empty if the replica needs no such file, or has it. Throws kRefused for an unmapped path.
  static std::optional<MissingFile> of(const ManifestEntry& entry, const Inventory& inventory);
  Hash128 key(const PathMap& paths) const;
};

struct PlanInputs {
  const TableMetadata& wanted;
  SourceFiles& source;
  const Inventory& inventory;
  Survey* survey;  // Null if the target has nothing of this table.
  ThreadPool& pool;
  // If given, is called for each missing file, and throws if something is wrong with it.
  std::function<void(const MissingFile&)> inspect;
};

// Writes nothing. Throws one error that lists the problems that it met.
Plan make_plan(const PlanInputs& inputs);

}  // namespace serac
