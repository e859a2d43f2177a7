#pragma once

#include "iceberg/write/partitioning.h"
#include "migrate/record.h"

namespace serac {

// The table as the migration will commit it, apart from its files, mapping and record. `base` is
// null for a new one.
Json draft_table(const Migrator& migrator, const HiveState& hive, const CatalogEntry* base,
                 const MigrationRecord& record);

// By the table's default spec. Throws kRefused for a value that is not of its column's type.
Partition partition_of(const HiveState& hive, std::size_t folder, const std::vector<PartitionField>& fields);

// Throws kRefused if a column of `before` seems to have another name in `after`: the files that
// stay would give null for it.
void refuse_renamed_columns(const Json& before, const Json& after);

}  // namespace serac
