#include "stream/stream.h"

#include "base/retry.h"
#include "base/stop.h"
#include "stream/kafka/follower.h"
#include "stream/postgres/check.h"
#include "stream/postgres/follower.h"
#include "stream/postgres/slot.h"
#include "stream/postgres/slot_copy.h"

namespace serac {

using stream::ask_for_reload;
using stream::Conveyor;
using stream::target_of;
namespace kafka = stream::kafka;
namespace postgres = stream::postgres;

std::vector<TableReport> run_stream(const Stream& job, const OperationOptions& options, bool once,
                                    Observer& observer) {
  Conveyor conveyor(job, options, once || options.dry_run, observer);
  if (job.postgres.empty()) return options.dry_run ? kafka::rehearse(conveyor) : kafka::follow(conveyor);
  return options.dry_run ? postgres::rehearse(conveyor) : postgres::follow(conveyor);
}

std::vector<CheckReport> check_stream(const Stream& job, const CheckOptions& options, Observer& observer) {
  if (job.postgres.empty())
    fail(Fault::kUsage, "a stream from Kafka has no database to compare its tables with");
  return postgres::check(job, options, observer);
}

void resync_table(const Stream& job, const std::string& table) {
  const std::unique_ptr<Catalog> catalog = connect(job.target);
  const std::size_t dot = table.find('.');
  const std::string space = namespace_name(job.space) + '.';
  TableId id{job.space, table.substr(table.starts_with(space) ? space.size() : 0)};
  if (dot != std::string::npos && !catalog->metadata_location(id))
    id = target_of(job, table.substr(0, dot), table.substr(dot + 1));
  ask_for_reload(*catalog, id, job.slot);
}

void tail_stream(const Stream& job, bool once, const std::function<void(const Json&)>& print,
                 Observer& observer) {
  if (!job.postgres.empty()) return postgres::tail(job, once, print, observer);
  Conveyor conveyor(job, {.dry_run = true}, once, observer);
  kafka::tail(conveyor, print);
}

void drop_slot(const Stream& job) {
  if (job.postgres.empty()) return;
  postgres::Connection connection(job.postgres);
  postgres::lock_stream(connection, job);
  postgres::drop_slot(connection, job);
}

void watch_retained_wal(const Stream& job, Observer& observer) {
  constexpr double kEverySeconds = 3;
  for (; !job.postgres.empty(); sleep_seconds(kEverySeconds)) {
    // A run tells of a source that cannot be reached.
    failure_of([&] {
      for (postgres::Connection connection(job.postgres);; sleep_seconds(kEverySeconds)) {
        const std::uint64_t bytes =
            postgres::read_slot(connection, job).value_or(postgres::SlotState{}).retained_bytes;
        observer.retained_wal(bytes, bytes <= job.wal_warning_bytes
                                         ? ""
                                         : cat("slot {} holds back more than {} of WAL on the source's disk. "
                                               "Run the stream and mend its failing tables, or drop the slot",
                                               job.slot, format_bytes(job.wal_warning_bytes)));
      }
    });
  }
}

}  // namespace serac
