#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <string>

#include "base/json.h"
#include "base/sql/sql.h"

namespace serac {

// Which rows of a table, newest first.
struct PageRequest {
  std::int64_t before = 0;  // An id; 0 starts at the newest.
  std::int64_t limit = 100;
  Properties filters;       // Column to value. The columns must not come from a caller.
  bool is_by_time = false;  // For rows that are not added in the order of their time_ms.
};

// The service's state, in SQLite or PostgreSQL, held by one instance at a time. Thread-safe.
class Database {
 public:
  // `place` is a folder or a PostgreSQL URI. On PostgreSQL it waits until no other instance holds it.
  explicit Database(const std::string& place);

  // Empty on PostgreSQL.
  const std::string& folder() const { return folder_; }
  // Throws if this instance no longer holds the state.
  void confirm_lock();

  SqlResult execute(const std::string& statement, const Strings& parameters = {});
  void transaction(const std::function<void()>& work);
  // Each row as an object. A column that the schema has as a number comes as one.
  std::vector<Json> select(const std::string& table, const std::string& condition, const Strings& parameters);
  // Throws kNotFound.
  Json row(const std::string& table, std::int64_t id);
  // {"items": [...], "next": an id for `before`, or null}
  Json page(const std::string& table, const PageRequest& request);

  std::int64_t next_id(const std::string& table);
  // The rows must have the same members.
  void insert(const std::string& table, const std::vector<Json>& rows);
  // Sets the members of `row` in the row with its id.
  void update(const std::string& table, const Json& row);
  // Rewrites the tables' files, so that they hold nothing that was deleted or replaced.
  void erase_old_rows(const Strings& tables);

 private:
  void open_sqlite(const std::string& folder);
  void open_postgres(const std::string& uri);
  void migrate();

  std::string folder_;
  std::shared_ptr<void> folder_lock_;
  std::recursive_mutex mutex_;
  std::unique_ptr<SqlConnection> connection_;
  bool in_transaction_ = false;
  std::map<std::string, Strings> columns_;
  std::map<std::string, std::int64_t> last_ids_;
};

}  // namespace serac
