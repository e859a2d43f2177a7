#include "stream/postgres/connection.h"

#include <libpq-fe.h>
#include <poll.h>
#include <array>
#include <charconv>
#include <limits>

#include "base/clock.h"
#include "base/error.h"
#include "base/owned.h"
#include "base/sql/sql.h"
#include "base/stop.h"

namespace serac::stream::postgres {
namespace {

constexpr double kMaxQuerySeconds = 120;
// A server that works through a huge transaction, or a stretch of dead rows, says nothing meanwhile.
constexpr double kLongestSilenceSeconds = 900;

constexpr const char* kSettings = R"(
  SELECT pg_catalog.set_config(name, wanted, false) FROM pg_catalog.pg_settings JOIN (VALUES
    ('DateStyle', 'ISO, YMD'), ('IntervalStyle', 'postgres'), ('TimeZone', 'UTC'), ('extra_float_digits', '3'),
    ('bytea_output', 'hex'), ('search_path', 'pg_catalog'), ('standard_conforming_strings', 'on'),
    ('row_security', 'off'), ('jit', 'off'), ('statement_timeout', '0'), ('lock_timeout', '0'),
    ('transaction_timeout', '0'), ('idle_session_timeout', '0'), ('idle_in_transaction_session_timeout', '0')
  ) AS pinned (name, wanted) USING (name))";

std::string quoted(std::string_view text, char quote) {
  std::string out(1, quote);
  for (const char letter : text) out.append(letter == quote ? 2 : 1, letter);
  return out + quote;
}

std::string first_line(std::string_view message) {
  return std::string(trim(message.substr(0, message.find('\n'))));
}

Error error_of(const PGresult* result) {
  const auto field = [&](int code) {
    const char* text = PQresultErrorField(result, code);
    return std::string_view(text == nullptr ? "" : text);
  };
  const std::string_view state = field(PG_DIAG_SQLSTATE);
  const bool is_passing = is_passing_sql_state(state) || state == "55006" || state == "55P03";
  const Fault fault = is_passing ? Fault::kTransient : state == "42501" ? Fault::kDenied : Fault::kFailed;
  if (state.empty()) return {fault, "PostgreSQL: " + first_line(PQresultErrorMessage(result))};
  return {fault, std::string(trim(format("PostgreSQL: {}. {}", field(PG_DIAG_MESSAGE_PRIMARY),
                                         field(PG_DIAG_MESSAGE_HINT))))};
}

}  // namespace

std::string lsn_text(Lsn lsn) { return format("{:X}/{:X}", lsn >> 32U, lsn & 0xffffffffU); }

Lsn parse_lsn(std::string_view text) {
  Lsn lsn = 0;
  for (const std::string& half : split(text, '/')) {
    std::uint32_t number = 0;
    if (std::from_chars(half.data(), half.data() + half.size(), number, 16).ec != std::errc{}) return 0;
    lsn = (lsn << 32U) | number;
  }
  return lsn;
}

std::string literal(std::string_view text) { return quoted(text, '\''); }
std::string identifier(std::string_view name) { return quoted(name, '"'); }

struct Connection::Handle : Owned<PGconn, PQfinish> {};

Connection::Connection(const std::string& uri, Kind kind) : handle_(std::make_unique<Handle>()) {
  // libpq's own complaint may quote the password.
  if (!Owned<PQconninfoOption, PQconninfoFree>(PQconninfoParse(uri.c_str(), nullptr)))
    fail(Fault::kUsage,
         "the source's URI has an unknown parameter, or a character that must be percent-encoded");
  // The URI, as dbname, outranks what comes before it.
  const std::array<const char*, 8> keys{"fallback_application_name",
                                        "connect_timeout",
                                        "tcp_user_timeout",
                                        "keepalives_idle",
                                        "dbname",
                                        "client_encoding",
                                        "replication",
                                        nullptr};
  const bool is_sql = kind == Kind::kSql;
  // A character that the server cannot convert would end the replication of every table.
  const std::array<const char*, 8> values{
      "serac", "10", "60000", "30", uri.c_str(), is_sql ? "UTF8" : "SQL_ASCII", is_sql ? "false" : "database",
      nullptr};
  handle_->reset(PQconnectdbParams(keys.data(), values.data(), 1));
  if (PQstatus(handle_->get()) != CONNECTION_OK) fail_on_connection();
  PQsetNoticeProcessor(handle_->get(), [](void*, const char*) {}, nullptr);
  query(kSettings);
}

Connection::~Connection() {
  // The server would go on with the statement.
  if (PQstatus(handle_->get()) == CONNECTION_OK && PQisBusy(handle_->get()) != 0)
    PQcancelBlocking(Owned<PGcancelConn, PQcancelFinish>(PQcancelCreate(handle_->get())).get());
}

void Connection::fail_on_connection() const {
  fail(Fault::kTransient, "PostgreSQL: {}", first_line(PQerrorMessage(handle_->get())));
}

int Connection::server_version() const { return PQserverVersion(handle_->get()) / 10'000; }

std::string Connection::parameter(const char* name) const {
  const char* value = PQparameterStatus(handle_->get(), name);
  return value == nullptr ? "" : value;
}

std::string Connection::server_encoding() const { return parameter("server_encoding"); }

bool Connection::is_standby() const { return parameter("in_hot_standby") == "on"; }

std::size_t Connection::character_length(std::string_view text) const {
  const std::string start(text.substr(0, 4));
  return static_cast<std::size_t>(
      PQmblenBounded(start.c_str(), pg_char_to_encoding(server_encoding().c_str())));
}

std::vector<Strings> Connection::query(const std::string& sql) { return run(sql, kMaxQuerySeconds, {}); }

std::vector<Strings> Connection::query_patiently(const std::string& sql,
                                                 const std::function<void()>& meanwhile) {
  return run(sql, std::numeric_limits<double>::infinity(), meanwhile);
}

std::string Connection::value(const std::string& sql) {
  const std::vector<Strings> rows = query(sql);
  return rows.empty() ? "" : rows.front().at(0);
}

void Connection::start_copy(const std::string& sql) { query_patiently(sql); }

std::vector<Strings> Connection::run(const std::string& sql, double max_seconds,
                                     const std::function<void()>& meanwhile) {
  if (PQsendQuery(handle_->get(), sql.c_str()) == 0) fail_on_connection();
  return read_results(max_seconds, meanwhile);
}

std::vector<Strings> Connection::read_results(double max_seconds, const std::function<void()>& meanwhile) {
  const double deadline = steady_seconds() + max_seconds;
  std::vector<Strings> rows;
  std::optional<Error> failure;
  while (true) {
    for (; PQisBusy(handle_->get()) != 0; heard_at_ = steady_seconds()) {
      if (steady_seconds() > deadline)
        fail(Fault::kTransient, "PostgreSQL has not answered for {}", format_duration(max_seconds));
      heard_at_ = steady_seconds();
      if (!wait(100) && meanwhile) meanwhile();
    }
    const Owned<PGresult, PQclear> result(PQgetResult(handle_->get()));
    const ExecStatusType status = PQresultStatus(result.get());
    if (!result || status == PGRES_COPY_OUT || status == PGRES_COPY_BOTH || status == PGRES_COPY_IN) break;
    if (status == PGRES_FATAL_ERROR && !failure) failure = error_of(result.get());
    rows.assign(static_cast<std::size_t>(PQntuples(result.get())), {});
    for (int row = 0; Strings& cells : rows) {
      for (int column = 0; column < PQnfields(result.get()); ++column)
        cells.emplace_back(PQgetvalue(result.get(), row, column));
      ++row;
    }
  }
  if (failure) throw Error(*failure);
  return rows;
}

bool Connection::wait(int milliseconds) {
  throw_if_stopped();
  pollfd socket{.fd = PQsocket(handle_->get()), .events = POLLIN};
  const bool has_arrived = poll(&socket, 1, milliseconds) > 0;
  // Either way, since TLS may hold bytes that poll does not see.
  if (PQconsumeInput(handle_->get()) == 0) fail_on_connection();
  if (has_arrived) heard_at_ = steady_seconds();
  if (steady_seconds() - heard_at_ > kLongestSilenceSeconds)
    fail(Fault::kTransient, "PostgreSQL has been silent for {}", format_duration(kLongestSilenceSeconds));
  return has_arrived;
}

bool Connection::receive(const std::function<void(std::string_view)>& visit) {
  while (true) {
    char* buffer = nullptr;
    const int length = PQgetCopyData(handle_->get(), &buffer, 1);
    if (length == 0) return true;
    if (length == -2) fail_on_connection();
    if (length == -1) break;
    const Owned<char, PQfreemem> message(buffer);
    visit({buffer, static_cast<std::size_t>(length)});
  }
  read_results(kMaxQuerySeconds);
  return false;
}

void Connection::send(std::string_view message) {
  if (PQputCopyData(handle_->get(), message.data(), static_cast<int>(message.size())) != 1 ||
      PQflush(handle_->get()) != 0)
    fail_on_connection();
}

}  // namespace serac::stream::postgres
