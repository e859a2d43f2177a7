#include "table/own_check.h"

#include <algorithm>

#include "base/thread_pool.h"
#include "table/presence.h"
#include "table/selection.h"

namespace serac {

std::optional<std::string> find_wrong_size(const Storage& storage, const DataFile& file) {
  const std::optional<FileInfo> info = storage.stat(file.path);
  if (!info) return "it is missing";
  if (info->size == file.size) return std::nullopt;
  return format("it is {} bytes long, and the table records {}", info->size, file.size);
}

std::string why_not_own(const std::optional<CatalogEntry>& entry) {
  if (is_lost(entry)) return "its metadata file is missing or damaged";
  return entry ? "the target holds an unrelated table of that name" : "the table is missing from the target";
}

CheckReport with_repairs(const CheckReport& before, CheckReport after, const std::optional<Error>& failure) {
  if (failure) after.set_failure(failure->within("cannot repair it"));
  std::ranges::set_difference(before.problems, after.problems, std::back_inserter(after.repaired));
  return after;
}

std::vector<CheckReport> check_each(const std::vector<TableId>& ids, ThreadPool& pool, Observer& observer,
                                    const std::function<CheckReport(const TableId&)>& check) {
  if (ids.empty()) fail(Cause::kNoTables, "the job's scopes match no table, so there is nothing to check");
  const auto is_foreign = [](const CheckReport& report) {
    return report.status == CheckStatus::kSkipped && report.error.empty();
  };
  std::vector<CheckReport> reports(ids.size());
  const auto check_one = [&](std::size_t index) {
    CheckReport& report = reports[index];
    if (const auto failure = failure_of([&] { report = check(ids[index]); }))
      report = {.table = ids[index].to_string(), .error = failure->what(), .error_kind = failure->kind()};
    if (!is_foreign(report)) observer.checked(report);
  };
  pool.for_each(ids.size(), check_one, kTablesAtOnce);
  std::erase_if(reports, is_foreign);
  return reports;
}

}  // namespace serac
