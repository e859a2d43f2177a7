#include <libpq-fe.h>
#include <poll.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/owned.h"
#include "base/sql/drivers.h"

namespace serac {
namespace {

// libpq's settings for what JDBC calls `address.options`. Settings of the JDBC driver alone are left out.
Properties connection_settings(const SqlAddress& address) {
  Properties settings = {{"host", address.host},       {"port", address.port},
                         {"dbname", address.database}, {"application_name", "serac"},
                         {"connect_timeout", "10"},    {"tcp_user_timeout", "60000"},
                         {"keepalives_idle", "30"},    {"client_encoding", "UTF8"}};
  if (boolean_property(address.options, "ssl", false)) settings["sslmode"] = "verify-full";
  for (const char* key :
       {"host", "user", "password", "sslmode", "sslrootcert", "sslcert", "sslkey", "options"}) {
    if (const auto value = find_property(address.options, {key})) settings[key] = *value;
  }
  return settings;
}

std::string number_placeholders(const std::string& statement) {
  std::string numbered;
  int count = 0;
  for (const char c : statement) numbered += c == '?' ? format("${}", ++count) : std::string(1, c);
  return numbered;
}

Fault fault_of(std::string_view state) {
  if (state == "23505" || state == "42P07") return Fault::kConflict;
  if (state == "42501" || state == "25006") return Fault::kDenied;
  return is_passing_sql_state(state) ? Fault::kTransient : Fault::kFailed;
}

// By default a little longer than the statement_timeout, whose error says more.
double stall_seconds_of(const SqlAddress& address) {
  const std::int64_t given =
      parse_integer(find_property(address.options, {"socketTimeout"}).value_or("")).value_or(0);
  return given > 0 ? static_cast<double>(given) : 75.0;
}

class PostgresConnection : public SqlConnection {
 public:
  PostgresConnection(const SqlAddress& address, SqlAccess access)
      : name_(address.to_string()), stall_seconds_(stall_seconds_of(address)) {
    const Properties settings = connection_settings(address);
    std::vector<const char*> keys;
    std::vector<const char*> values;
    for (const auto& [key, value] : settings) {
      keys.push_back(key.c_str());
      values.push_back(value.c_str());
    }
    keys.push_back(nullptr);
    values.push_back(nullptr);
    connection_.reset(PQconnectdbParams(keys.data(), values.data(), 0));
    if (PQstatus(connection_.get()) != CONNECTION_OK) {
      const std::string_view reason = trim(PQerrorMessage(connection_.get()));
      const bool denied = reason.contains("password") || reason.contains("does not exist") ||
                          reason.contains("pg_hba") || reason.contains("certificate");
      fail(denied ? Fault::kDenied : Fault::kTransient, "cannot connect to {}: {}", name_,
           reason.substr(0, reason.find('\n')));
    }
    PQsetNoticeProcessor(connection_.get(), [](void*, const char*) {}, nullptr);
    run("SET statement_timeout = '60s'", {});
    if (access == SqlAccess::kRead) run("SET default_transaction_read_only = on", {});
    if (const auto schema = find_property(address.options, {"currentSchema"})) {
      run("SELECT set_config('search_path', ?, false)", {*schema});
    }
  }

  SqlResult execute(const std::string& statement, const Strings& parameters) override {
    return run(statement, parameters);
  }

  Strings columns_of(const std::string& table) override {
    const SqlResult found =
        run("SELECT lower(attname) FROM pg_attribute WHERE attrelid = to_regclass(?) AND attnum > 0 AND NOT "
            "attisdropped",
            {table});
    Strings columns;
    for (const Strings& row : found.rows) columns.push_back(row[0]);
    return columns;
  }

 private:
  // Null if the connection is lost. Neither TCP's timeouts nor the server's notice a frozen server or proxy.
  Owned<PGresult, PQclear> await_reply() {
    PGconn* connection = connection_.get();
    Owned<PGresult, PQclear> last;
    for (double heard = steady_seconds();;) {
      while (PQisBusy(connection) != 0) {
        // Briefly, since TLS may hold bytes that poll does not see.
        pollfd watched{PQsocket(connection), POLLIN, 0};
        if (poll(&watched, 1, 100) > 0) heard = steady_seconds();
        if (PQconsumeInput(connection) == 0) return nullptr;
        if (steady_seconds() - heard > stall_seconds_)
          fail(Fault::kTransient, "{}: no answer for {} seconds", name_, stall_seconds_);
      }
      PGresult* next = PQgetResult(connection);
      if (next == nullptr) return last;
      last.reset(next);
    }
  }

  SqlResult run(const std::string& statement, const Strings& parameters) {
    std::vector<const char*> values;
    for (const std::string& value : parameters) values.push_back(value.c_str());
    Owned<PGresult, PQclear> reply;
    if (PQsendQueryParams(connection_.get(), number_placeholders(statement).c_str(),
                          static_cast<int>(values.size()), nullptr, values.data(), nullptr, nullptr,
                          0) != 0) {
      reply = await_reply();
    }
    const ExecStatusType status = PQresultStatus(reply.get());
    if (status != PGRES_COMMAND_OK && status != PGRES_TUPLES_OK) {
      const char* state = PQresultErrorField(reply.get(), PG_DIAG_SQLSTATE);
      const std::string_view reason = PQerrorMessage(connection_.get());
      fail(fault_of(state == nullptr ? "" : state), "{}: {}", name_, reason.substr(0, reason.find('\n')));
    }
    SqlResult result{.changed = parse_integer(PQcmdTuples(reply.get())).value_or(0)};
    for (int row = 0; row < PQntuples(reply.get()); ++row) {
      Strings& cells = result.rows.emplace_back();
      for (int column = 0; column < PQnfields(reply.get()); ++column) {
        cells.emplace_back(PQgetvalue(reply.get(), row, column));
      }
    }
    return result;
  }

  std::string name_;
  double stall_seconds_;
  Owned<PGconn, PQfinish> connection_;
};

}  // namespace

bool is_passing_sql_state(std::string_view state) {
  return state.empty() || state.starts_with("08") || state.starts_with("40") || state.starts_with("53") ||
         state.starts_with("57");
}

std::unique_ptr<SqlConnection> connect_postgres(const SqlAddress& address, SqlAccess access) {
  return std::make_unique<PostgresConnection>(address, access);
}

}  // namespace serac
