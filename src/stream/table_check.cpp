#include "stream/table_check.h"

#include <algorithm>

#include "base/bytes.h"
#include "base/stop.h"

namespace serac::stream {
namespace {

constexpr std::uint64_t kMaxBytesOnTheWay = 512 * kMiB;

void repair_tables(const Stream& job, const std::vector<TableId>& ids,
                   const std::function<bool()>& run_once) {
  const std::unique_ptr<Catalog> catalog = connect(job.target);
  for (const TableId& id : ids) {
    if (catalog->metadata_location(id)) ask_for_reload(*catalog, id, job.slot, Reload::kDifferences);
  }
  const auto is_due = [&](const TableId& id) {
    const std::optional<CatalogEntry> entry = catalog->load(id);
    return !entry || StreamRecord::read(entry->metadata).value_or(StreamRecord{}).reload != Reload::kNone;
  };
  while (std::ranges::any_of(ids, is_due) && !run_once()) sleep_seconds(0.5);
}

}  // namespace

void TableCheck::add(Change change, std::uint64_t transaction, std::uint64_t& bytes) {
  if (std::exchange(last_transaction_, transaction) != transaction) ++transactions_;
  bytes -= on_the_way_.bytes();
  on_the_way_.add(shape, std::move(change));
  bytes += on_the_way_.bytes();
  if (bytes > kMaxBytesOnTheWay)
    fail(Fault::kFailed, "the stream is too far behind to be checked; let it catch up first");
}

void TableCheck::judge(const Source& source) {
  report.metadata_location = sink->metadata_location();
  if (report.metadata_location.empty()) {
    report.problems = {{report.table, "missing: the target has no such table"}};
  } else {
    report.problems = compare(source);
    if (sink->is_main_astray()) report.problems.push_back({report.table, "different: " + sink->notice()});
  }
  if (report.problems.size() > 1 && !reason_to_reload.empty())
    report.problems.push_back(
        {report.table, "different: the stream will load it again, since " + reason_to_reload});
  report.commits_behind = transactions_ + (sink->has_unpublished() ? 1 : 0);
  report.status = !report.problems.empty()    ? CheckStatus::kInconsistent
                  : report.commits_behind > 0 ? CheckStatus::kBehind
                                              : CheckStatus::kConsistent;
}

std::vector<Problem> TableCheck::compare(const Source& source) {
  const RowScan from_source = [&](const RowVisitor& visit) {
    ValueNotes notes;
    source(visit, notes);
    report.replaced_values = notes.replaced;
    report.warnings = notes.take_warnings();
  };
  const RowScan from_copy = [&](const RowVisitor& visit) {
    scan_with_batch(on_the_way_, sink->rows(), shape, sink->storage(), visit);
  };
  try {
    report.files_checked = sink->rows().data.size() + sink->rows().deletes.size();
    return compare_rows(shape, from_source, from_copy);
  } catch (const Error& error) {
    if (!is_loss(error.fault())) throw;
    return {{report.table, format("unreadable: {}", error.what())}};
  }
}

std::vector<CheckReport> check_and_repair(const Stream& job, const CheckOptions& options, Observer& observer,
                                          const CheckAll& check_all, const std::function<bool()>& run_once) {
  std::vector<CheckReport> reports = check_all();
  std::map<std::string, std::vector<Problem>> found;
  std::vector<TableId> faulty;
  for (const CheckReport& report : reports) {
    if (!options.repair || report.status != CheckStatus::kInconsistent) continue;
    found[report.table] = report.problems;
    faulty.push_back({job.space, report.table.substr(namespace_name(job.space).size() + 1)});
  }
  if (!faulty.empty()) {
    repair_tables(job, faulty, run_once);
    reports = check_all();
  }
  for (CheckReport& report : reports) {
    if (report.problems.empty() && report.error.empty()) report.repaired = found[report.table];
    observer.checked(report);
  }
  return reports;
}

}  // namespace serac::stream
