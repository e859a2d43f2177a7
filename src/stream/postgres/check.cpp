#include "stream/postgres/check.h"

#include <algorithm>
#include <deque>

#include "base/bytes.h"
#include "base/stop.h"
#include "stream/postgres/follower.h"
#include "stream/postgres/review.h"
#include "stream/postgres/slot.h"
#include "stream/postgres/slot_copy.h"
#include "stream/postgres/snapshot.h"
#include "stream/row_comparison.h"

namespace serac::stream::postgres {
namespace {

constexpr std::uint64_t kMostBytesOnTheWay = 512 * kMiB;

struct Subject {
  const SourceTable* table = nullptr;
  std::unique_ptr<Sink> sink;
  Shape shape;
  std::string reason_to_reload;
  ChangeBatch on_the_way;
  Lsn last_commit = 0;
  CheckReport report;
};

class Check {
 public:
  Check(const Stream& job, Catalog& catalog) : job_(job), copy_(job) {
    // In this order, each table stands between the start of the slot's copy and the snapshot.
    Connection connection(job.postgres);
    for (const SourceTable& table : survey_tables(connection, job)) {
      Subject& subject = subjects_[table.name];
      subject.report.table = table.target.to_string();
      subject.report.error =
          failure_of([&] {
            subject.sink = std::make_unique<Sink>(job, catalog, pool_, table.target, table.name, false);
          }).value_or(table.refusal);
    }
  }

  std::vector<CheckReport> run(const std::function<void(const CheckReport&)>& tell) {
    const Snapshot snapshot(job_);
    Decoder decoder(copy_.start());
    for (const SourceTable& table : snapshot.tables()) {
      const auto found = subjects_.find(table.name);
      if (found != subjects_.end() && found->second.report.error.empty())
        subscribe(found->second, table, decoder);
    }
    copy_.replay(decoder, snapshot.position());
    std::vector<CheckReport> reports;
    for (auto& named : subjects_) {
      Subject& subject = named.second;
      if (subject.table == nullptr && subject.report.error.empty()) continue;  // It was dropped just now.
      if (subject.report.error.empty())
        subject.report.error = failure_of([&] { judge(subject, snapshot); }).value_or("");
      tell(reports.emplace_back(std::move(subject.report)));
      subject = {};
    }
    return reports;
  }

 private:
  void subscribe(Subject& subject, const SourceTable& table, Decoder& decoder) {
    const StreamRecord& record = subject.sink->record();
    subject.table = &table;
    subject.report.metadata_location = subject.sink->metadata_location();
    const Review review = review_table(table, record.definition, subject.sink->recorded_schema(), {});
    subject.shape = Shape(review.schema, table.key);
    subject.reason_to_reload = parse_lsn(record.position) < copy_.start()
                                   ? "the slot no longer has all its changes"
                                   : review.reason_to_reload;
    decoder.subscribe(
        {.table = &table,
         .names = review.definition["names"],
         .start = parse_lsn(record.position),
         .warnings = &warnings_,
         .take = [this, &subject, &decoder](
                     Change change) { note(subject, std::move(change), decoder.latest().commit_start); },
         .give_up = [&subject](const std::string& reason) { subject.reason_to_reload = reason; }});
  }

  void note(Subject& subject, Change change, Lsn commit) {
    if (std::exchange(subject.last_commit, commit) != commit) ++subject.report.commits_behind;
    bytes_ -= subject.on_the_way.bytes();
    subject.on_the_way.add(subject.shape, std::move(change));
    bytes_ += subject.on_the_way.bytes();
    if (bytes_ > kMostBytesOnTheWay)
      fail(Fault::kFailed, "the stream is too far behind to be checked; let it catch up first");
  }

  void judge(Subject& subject, const Snapshot& snapshot) {
    CheckReport& report = subject.report;
    Sink& sink = *subject.sink;
    if (report.metadata_location.empty()) {
      report.problems.push_back({report.table, "missing: the target has no such table"});
    } else {
      report.problems = compare(subject, snapshot);
      if (sink.is_main_astray()) report.problems.push_back({report.table, "different: " + sink.notice()});
    }
    if (report.problems.size() > 1 && !subject.reason_to_reload.empty())
      report.problems.push_back(
          {report.table, "different: the stream will load it again, since " + subject.reason_to_reload});
    report.commits_behind += sink.has_unpublished() ? 1 : 0;
    report.status = !report.problems.empty()    ? CheckStatus::kInconsistent
                    : report.commits_behind > 0 ? CheckStatus::kBehind
                                                : CheckStatus::kConsistent;
  }

  std::vector<Problem> compare(Subject& subject, const Snapshot& snapshot) {
    const std::vector<Piece> pieces = snapshot.divide(*subject.table, stream_threads());
    const RowScan source = [&](const RowVisitor& visit) {
      pool_.for_each(pieces.size(), [&](std::size_t index) {
        std::set<std::string> warnings;
        snapshot.read(pieces[index], warnings, visit);
      });
    };
    const RowScan copy = [&](const RowVisitor& visit) {
      scan_with_batch(subject.on_the_way, subject.sink->rows(), subject.shape, subject.sink->storage(),
                      visit);
    };
    try {
      subject.report.files_checked = subject.sink->rows().data.size() + subject.sink->rows().deletes.size();
      return compare_rows(subject.shape, source, copy);
    } catch (const Error& error) {
      if (error.fault() != Fault::kNotFound && error.fault() != Fault::kDamaged) throw;
      return {{subject.report.table, cat("unreadable: {}", error.what())}};
    }
  }

  const Stream& job_;

  ThreadPool pool_{stream_threads()};
  SlotCopy copy_;
  std::map<std::string, Subject> subjects_;
  std::set<std::string> warnings_;
  std::uint64_t bytes_ = 0;
};

// By the process that runs the stream or, if none does, by this one.
void reload(const Stream& job, Catalog& catalog, const std::vector<TableId>& ids) {
  for (const TableId& id : ids) {
    if (catalog.metadata_location(id)) ask_for_reload(catalog, id, job.slot);
  }
  const auto is_due = [&](const TableId& id) {
    const std::optional<CatalogEntry> entry = catalog.load(id);
    return !entry || StreamRecord::read(entry->metadata).value_or(StreamRecord{}).asks_for_reload;
  };
  for (; std::ranges::any_of(ids, is_due); sleep_seconds(0.5)) {
    if (Connection probe(job.postgres); !try_lock(probe, job)) continue;
    Observer nobody;
    Conveyor conveyor(job, {}, true, nobody);
    follow(conveyor);
    return;
  }
}

}  // namespace

std::vector<CheckReport> check(const Stream& job, const CheckOptions& options, Observer& observer) {
  const std::unique_ptr<Catalog> catalog = connect(job.target);
  std::map<std::string, std::vector<Problem>> mended;
  if (options.repair) {
    std::vector<CheckReport> reports = Check(job, *catalog).run([](const CheckReport&) {});
    std::vector<TableId> faulty;
    for (const CheckReport& report : reports) {
      if (report.status != CheckStatus::kInconsistent) continue;
      mended[report.table] = report.problems;
      faulty.push_back({job.space, report.table.substr(namespace_name(job.space).size() + 1)});
    }
    if (faulty.empty()) {
      for (const CheckReport& report : reports) observer.checked(report);
      return reports;
    }
    reload(job, *catalog, faulty);
  }
  std::vector<CheckReport> reports;
  Check(job, *catalog).run([&](const CheckReport& found) {
    CheckReport& report = reports.emplace_back(found);
    if (report.problems.empty() && report.error.empty()) report.repaired = mended[report.table];
    observer.checked(report);
  });
  return reports;
}

}  // namespace serac::stream::postgres
