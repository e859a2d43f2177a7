#include "stream/postgres/slot_copy.h"

#include "base/error.h"
#include "stream/postgres/log_reader.h"
#include "stream/postgres/review.h"
#include "stream/postgres/slot.h"

namespace serac::stream::postgres {

SlotCopy::SlotCopy(const Stream& job)
    : job_(job), connection_(job.postgres, Connection::Kind::kReplication), name_(temporary_slot_name()) {
  if (read_slot(connection_, job).value_or(SlotState{.is_lost = true}).is_lost)
    fail(Fault::kNotFound, "the source has no slot {} that can be read; running the stream makes one",
         job.slot);
  connection_.query(
      cat("SELECT pg_copy_logical_replication_slot({}, {}, true)", literal(job.slot), literal(name_)));
  start_ = parse_lsn(connection_.value(
      cat("SELECT confirmed_flush_lsn FROM pg_replication_slots WHERE slot_name = {}", literal(name_))));
}

void SlotCopy::replay(Decoder& decoder, std::optional<Lsn> end) {
  LogReader reader(connection_, name_, job_.slot, decoder.position());
  while (!end || decoder.position() < *end) {
    if (const std::optional<std::string_view> message = reader.next()) decoder.read(*message);
    if (end && decoder.latest().commit_start >= *end) return;
    if (!end && !decoder.is_in_transaction()) reader.acknowledge(decoder.position());
  }
}

void tail(const Stream& job, bool stops_at_present, const std::function<void(const Json&)>& print,
          Observer& observer) {
  Connection connection(job.postgres);
  SlotCopy copy(job);
  const std::vector<SourceTable> tables = survey_tables(connection, job);
  Decoder decoder(copy.start());
  std::set<std::string> warnings;
  for (const SourceTable& table : tables) {
    if (!table.refusal.empty()) continue;
    const Review review = review_table(table, {}, {}, {});
    decoder.subscribe(
        {.table = &table,
         .names = review.definition["names"],
         .warnings = &warnings,
         .take =
             [&, shape = Shape(review.schema, table.key)](const Change& change) {
               print(describe_change(change, shape, table.name, lsn_text(decoder.latest().commit_start)));
             },
         .give_up =
             [&](const std::string& reason) {
               observer.warned(cat("no more changes of {} are shown: {}", table.name, reason));
             }});
  }
  copy.replay(decoder, stops_at_present ? std::optional(end_of_log(connection)) : std::nullopt);
}

}  // namespace serac::stream::postgres
