#pragma once

#include <set>
#include <vector>

#include "catalog/catalog.h"
#include "config/config.h"
#include "table/observer.h"

namespace serac {

// Each table holds its metadata and indexes in memory, while all share the threads that move files.
constexpr std::size_t kTablesAtOnce = 8;

struct Selected {
  TableId id;
  ObjectKind kind = ObjectKind::kTable;
  std::string metadata_location;  // If the listing gives it.
};

// What a job covers: all that an inclusion matches and no exclusion does. No inclusions match all. A
// displaced table is covered only by its very name.
struct Selection {
  std::vector<Scope> include;
  std::vector<Scope> exclude;
  Renaming renaming;

  static Selection of(const CopySettings& job) { return {job.include, job.exclude, job.renaming}; }

  bool covers(const TableId& id) const;
  // Those that the inclusions name, whether or not they exist, and those of `catalog` that they match.
  std::vector<Namespace> namespaces(const Catalog& catalog) const;
  // All that `catalog` holds in the namespaces of the inclusions, covered or not, sorted by name.
  std::vector<Selected> neighbours(const Catalog& catalog) const;
  // The same for the target, in the namespaces where the tables have their new names.
  std::vector<Selected> neighbours_in_target(const Catalog& target) const;
  // Those of them that could be the job's, and whose source is not among the `present`.
  std::vector<Selected> left_in_target(const Catalog& target, const std::set<TableId>& present) const;
  // The covered names that would have that one in the target.
  std::vector<TableId> sources_of(const TableId& target) const;
  // Warns of each scope that matches nothing.
  std::vector<Selected> list(const Catalog& catalog, Observer& observer) const;
};

}  // namespace serac
