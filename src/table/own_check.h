#pragma once

#include "catalog/catalog.h"
#include "iceberg/write/data_file.h"
#include "table/observer.h"

namespace serac {

class ThreadPool;

// What the checks of migrations and extracts share.

// Empty if the file is there, with the size that its table records.
std::optional<std::string> find_wrong_size(const Storage& storage, const DataFile& file);
// For what the target has under a table's name, which is not the job's table.
std::string why_not_own(const std::optional<CatalogEntry>& entry);

// `after`, with what the repair has mended since `before`, or why it could not.
CheckReport with_repairs(const CheckReport& before, CheckReport after, const std::optional<Error>& failure);

// A failure ends only its own table's check. A table that is skipped with no reason is none of the job's.
std::vector<CheckReport> check_each(const std::vector<TableId>& ids, ThreadPool& pool, Observer& observer,
                                    const std::function<CheckReport(const TableId&)>& check);

}  // namespace serac
