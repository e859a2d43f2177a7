#include "stream/postgres/slot.h"

#include <algorithm>

#include "base/error.h"
#include "base/hash.h"
#include "base/retry.h"
#include "base/stop.h"

namespace serac::stream::postgres {
namespace {

constexpr int kOldestVersion = 14;
constexpr const char* kMayBeWaitedFor =
    "synchronous_standby_names has a *, so the application's commits could come to wait for this stream; "
    "name the standbys there";

// A lock that serac waits for keeps the application's own DDL waiting behind it.
std::vector<Strings> briefly(Connection& connection, const std::string& statements) {
  return connection.query("SET LOCAL lock_timeout = '2s'; " + statements);
}

// The session that used the slot last may take a moment to go.
void drop_slot_alone(Connection& connection, const Stream& job) {
  if (!read_slot(connection, job)) return;
  RetryPolicy{.retries = 8, .first_wait_seconds = 0.05}.run(
      [&] { connection.query(cat("SELECT pg_drop_replication_slot({})", literal(job.slot))); });
}

bool has_sound_publication(Connection& connection, const Stream& job) {
  const int version = connection.server_version();
  return connection.value(cat(R"(
      SELECT pubinsert AND pubupdate AND pubdelete AND pubtruncate AND NOT pubviaroot AND NOT puballtables {} {}
      FROM pg_publication p WHERE pubname = {})",
                              version >= 15 ? R"(
        AND NOT EXISTS (SELECT FROM pg_publication_namespace WHERE pnpubid = p.oid)
        AND NOT EXISTS (SELECT FROM pg_publication_rel WHERE prpubid = p.oid AND num_nonnulls(prqual, prattrs) > 0))"
                                            : "",
                              version >= 18 ? "AND pubgencols = 's'" : "", literal(job.slot))) == "t";
}

}  // namespace

Strings check_server(Connection& connection) {
  if (connection.server_version() < kOldestVersion)
    fail(Fault::kRefused, "a stream needs PostgreSQL {} or later, and this is {}", kOldestVersion,
         connection.server_version());
  if (connection.value("SELECT pg_is_in_recovery()") == "t")
    fail(Fault::kRefused, "the source is a standby; a stream reads from the primary");
  if (connection.value("SHOW wal_level") != "logical")
    fail(Fault::kRefused,
         "the source cannot decode its log. Run ALTER SYSTEM SET wal_level = logical, and restart it");
  Strings warnings;
  if (connection.value("SHOW synchronous_standby_names").contains('*'))
    warnings.emplace_back(kMayBeWaitedFor);
  if (connection.value("SHOW server_encoding") == "SQL_ASCII")
    warnings.emplace_back(
        "the database's encoding is SQL_ASCII: a value that is not UTF-8 will stop the whole stream");
  return warnings;
}

bool try_lock(Connection& connection, const Stream& job) {
  return connection.value(cat("SELECT pg_try_advisory_lock(hashtextextended({}, 0))",
                              literal("serac " + job.slot))) == "t";
}

void lock_stream(Connection& connection, const Stream& job) {
  for (const double deadline = steady_seconds() + 5; !try_lock(connection, job); sleep_seconds(0.02)) {
    if (steady_seconds() > deadline)
      fail(Fault::kConflict, "another serac runs the stream with slot {}", job.slot);
  }
}

std::optional<SlotState> read_slot(Connection& connection, const Stream& job) {
  const std::vector<Strings> rows = connection.query(cat(R"(
      SELECT database = current_database() AND plugin = 'pgoutput', confirmed_flush_lsn,
             pg_current_wal_lsn() - restart_lsn, wal_status = 'lost' OR restart_lsn IS NULL
      FROM pg_replication_slots WHERE slot_name = {})",
                                                         literal(job.slot)));
  if (rows.empty()) return std::nullopt;
  const Strings& row = rows.front();
  if (row[0] != "t")
    fail(Fault::kRefused, "the server has a slot called {} for something else; set 'slot' to another name",
         job.slot);
  return SlotState{parse_lsn(row[1]),
                   static_cast<std::uint64_t>(std::max<std::int64_t>(parse_integer(row[2]).value_or(0), 0)),
                   row[3] == "t" || row[1].empty()};
}

Lsn end_of_log(Connection& connection) {
  return parse_lsn(connection.value("SELECT pg_current_wal_flush_lsn()"));
}

SlotState ensure_slot(Connection& connection, const Stream& job) {
  const std::optional<SlotState> present = read_slot(connection, job);
  const bool is_published = has_sound_publication(connection, job);
  if (present && !present->is_lost && is_published) return *present;
  if (!is_published &&
      !connection.value(cat("SELECT 1 FROM pg_publication WHERE pubname = {}", literal(job.slot))).empty()) {
    fail(Fault::kRefused,
         "publication {} has other settings than serac gives it. If it is this stream's, run: DROP "
         "PUBLICATION {}; otherwise set 'slot' to another name",
         job.slot, identifier(job.slot));
  }
  if (!present && connection.value("SHOW synchronous_standby_names").contains('*'))
    throw Error(Fault::kRefused, kMayBeWaitedFor);
  // A slot that is older than its publication cannot be read.
  drop_slot_alone(connection, job);
  if (!is_published)
    connection.query(
        cat("CREATE PUBLICATION {}{}", identifier(job.slot),
            connection.server_version() >= 18 ? " WITH (publish_generated_columns = stored)" : ""));
  return {
      parse_lsn(connection
                    .query_patiently(cat("SELECT lsn FROM pg_create_logical_replication_slot({}, 'pgoutput')",
                                         literal(job.slot)))
                    .at(0)
                    .at(0))};
}

void drop_slot(Connection& connection, const Stream& job) {
  drop_slot_alone(connection, job);
  connection.query(cat("DROP PUBLICATION IF EXISTS {}", identifier(job.slot)));
}

Strings withdraw_others(Connection& connection, const Stream& job, const std::vector<SourceTable>& tables) {
  std::set<std::string> wanted;
  Strings stuck;
  for (const SourceTable& table : tables) {
    for (const Leaf& leaf : table.leaves) {
      if (table.refusal.empty()) wanted.insert(std::to_string(leaf.oid));
    }
  }
  for (const Strings& row :
       connection.query(cat("SELECT prrelid, prrelid::regclass FROM pg_publication_rel JOIN pg_publication p "
                            "ON p.oid = prpubid WHERE pubname = {}",
                            literal(job.slot)))) {
    if (wanted.contains(row[0])) continue;
    const std::string statement =
        cat("ALTER PUBLICATION {} DROP TABLE ONLY {}", identifier(job.slot), row[1]);
    if (const auto failure = failure_of([&] { briefly(connection, statement); }))
      stuck.push_back(cat("cannot run {}: {}", statement, *failure));
  }
  return stuck;
}

void publish_table(Connection& connection, const Stream& job, const SourceTable& table,
                   std::set<std::int64_t>& joined_empty) {
  for (const Leaf& leaf : table.leaves) {
    if (!leaf.membership.empty()) continue;
    const std::string add =
        cat("ALTER PUBLICATION {} ADD TABLE ONLY {}", identifier(job.slot), leaf.sql_name);
    const std::string is_empty = cat("SELECT pg_relation_size({}) = 0", leaf.oid);
    if (!table.is_partitioned || connection.value(is_empty) != "t") {
      briefly(connection, add);
    } else if (briefly(connection,
                       cat("LOCK TABLE ONLY {} IN SHARE MODE; {}; {}", leaf.sql_name, add, is_empty))
                   .at(0)
                   .at(0) == "t") {
      // The lock has kept rows out until now, so tomorrow's partition costs no reload.
      joined_empty.insert(leaf.oid);
    }
  }
}

std::string temporary_slot_name() { return "serac_temporary_" + to_hex(random_bytes(8)); }

}  // namespace serac::stream::postgres
