#pragma once

#include <vector>

#include "catalog/catalog.h"
#include "config/scope.h"
#include "table/observer.h"

namespace serac {

// Each table holds its metadata and indexes in memory, while all share the threads that move files.
constexpr std::size_t kTablesAtOnce = 8;

struct Selected {
  TableId id;
  ObjectKind kind = ObjectKind::kTable;
  std::string metadata_location;  // If the listing gives it.
};

// What a job covers: all that an inclusion matches and no exclusion does. No inclusions match all.
struct Selection {
  std::vector<Scope> include;
  std::vector<Scope> exclude;

  bool covers(const TableId& id) const;
  // Those of the inclusions, whether or not they exist; without any, all that `catalog` has.
  std::vector<Namespace> namespaces(const Catalog& catalog) const;
  // All that `catalog` holds in the namespaces of the inclusions, covered or not, sorted by name.
  std::vector<Selected> neighbours(const Catalog& catalog) const;
  // Warns of each scope that matches nothing.
  std::vector<Selected> list(const Catalog& catalog, Observer& observer) const;
};

}  // namespace serac
