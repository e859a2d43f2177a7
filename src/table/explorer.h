#pragma once

#include "catalog/catalog.h"

namespace serac {

// What a catalog holds, as JSON for the command line and the API. All throw kNotFound.

// {"namespaces": [name], "tables": [{"name", "kind"}]}
Json list_contents(const Catalog& catalog, const Namespace& space);
// Its schema, partitioning, properties, refs and snapshots. Snapshot ids are strings, since
// JavaScript's numbers cannot hold them.
Json describe_table(const Catalog& catalog, const TableId& id);
// {"columns": [name], "rows": [[value]]}
Json preview_rows(const Catalog& catalog, const TableId& id, std::size_t limit);

constexpr std::size_t kMostPreviewRows = 100;

}  // namespace serac
