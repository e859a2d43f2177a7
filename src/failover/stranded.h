#pragma once

#include "failover/ledger.h"

namespace serac {

// Notes, at both sites, what of `entry` the primary lacks, before it is kept as `kept_as`.
// `successor` is the primary's table of that name, if it has one.
void note_stranded(Ledger& ledger, const GroupRecord& record, const TableId& id, const CatalogEntry& entry,
                   const CatalogEntry* successor, const TableId& kept_as);

// The notes at the sites that answer. With `tidy`, those whose table has been dropped are removed.
Json list_stranded(Ledger& ledger, bool tidy);

}  // namespace serac
