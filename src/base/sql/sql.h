#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/properties.h"
#include "base/text.h"

namespace serac {

struct SqlResult {
  std::vector<Strings> rows;  // NULL reads as an empty string.
  std::int64_t changed = 0;
};

// One connection, for one thread at a time.
class SqlConnection {
 public:
  virtual ~SqlConnection() = default;

  // Runs one statement, in which each ? stands for a parameter. Throws kConflict for a duplicate
  // key, and kTransient when the database was busy or the connection broke; the statement may have
  // run then, and the connection must be dropped.
  virtual SqlResult execute(const std::string& statement, const Strings& parameters) = 0;

  // In lower case; empty if there is no such table.
  virtual Strings columns_of(const std::string& table) = 0;
  // Whether its file has been deleted or replaced since it was opened.
  virtual bool is_stale() const { return false; }
};

enum class SqlAccess : std::uint8_t { kRead, kWrite };

struct SqlAddress {
  std::string driver;  // sqlite, postgresql or mysql
  std::string host;
  std::string port;
  std::string database;  // For SQLite, the file.
  Properties options;    // user, password and the URI's parameters

  // Reads JDBC's and SQLAlchemy's URIs. Throws kUsage.
  static SqlAddress parse(std::string_view typed);

  // Without credentials.
  std::string to_string() const;
};

// A connection for reading cannot write. For reading, a missing SQLite file throws kNotFound.
std::unique_ptr<SqlConnection> connect_sql(const SqlAddress& address, SqlAccess access);
// Passes one of the process's connections to `use`, a few at a time for each database. Its calls throw
// kStopped rather than wait on for a silent server.
void with_sql_connection(const SqlAddress& address, SqlAccess access,
                         const std::function<void(SqlConnection&)>& use);

// Whether trying again may get past that SQLSTATE of PostgreSQL's. An empty one is a lost connection.
bool is_passing_sql_state(std::string_view state);

}  // namespace serac
