#include "service/database.h"

#include <algorithm>
#include <filesystem>
#include <ranges>

#include "base/error.h"
#include "base/log.h"
#include "base/stop.h"
#include "service/migrations.h"
#include "storage/local/file.h"
#include "storage/path.h"

namespace serac {
namespace {

constexpr std::size_t kRowsPerInsert = 100;
constexpr double kStandbyPollSeconds = 0.5;

}  // namespace

Database::Database(const std::string& place) {
  if (place.starts_with("postgres") && place.contains("://")) {
    open_postgres(place);
  } else {
    open_sqlite(absolute_path(place));
  }
  migrate();
}

void Database::open_sqlite(const std::string& folder) {
  folder_ = folder;
  if (std::filesystem::create_directories(folder))
    std::filesystem::permissions(folder, std::filesystem::perms::owner_all);
  auto lock = std::make_shared<File>(File::open_to_read(folder));
  if (!lock->try_lock()) fail(Fault::kConflict, "another serac is using {}", folder);
  folder_lock_ = std::move(lock);
  connection_ =
      connect_sql({.driver = "sqlite", .database = join_path(folder, "state.db")}, SqlAccess::kWrite);
  execute("PRAGMA journal_mode = WAL");
}

void Database::open_postgres(const std::string& uri) {
  connection_ = connect_sql(SqlAddress::parse(uri), SqlAccess::kWrite);
  // The server then frees the lock of a machine that has vanished, well after that machine gives up.
  for (const char* setting :
       {"tcp_keepalives_idle = 60", "tcp_keepalives_interval = 10", "tcp_keepalives_count = 3"}) {
    execute(format("SET {}", setting));
  }
  for (bool told = false;
       execute("SELECT pg_try_advisory_lock(hashtext('serac'), hashtext(current_schema()))")
           .rows.at(0)
           .at(0) != "t";) {
    if (!std::exchange(told, true)) log(Severity::kInfo, "standing by: another instance holds the state");
    sleep_seconds(kStandbyPollSeconds);
  }
}

// The lock lives as long as the one connection does, and a broken connection is never replaced.
void Database::confirm_lock() { execute("SELECT 1"); }

void Database::migrate() {
  execute("CREATE TABLE IF NOT EXISTS serac_version (version BIGINT NOT NULL)");
  const auto version = static_cast<std::size_t>(
      parse_integer(execute("SELECT max(version) FROM serac_version").rows.at(0).at(0)).value_or(0));
  if (version > migrations().size()) {
    fail(Fault::kRefused, "the state has version {}, and this serac knows versions up to {}", version,
         migrations().size());
  }
  for (std::size_t next = version; next < migrations().size(); ++next) {
    transaction([&] {
      for (const std::string& statement : split(migrations()[next], ';')) execute(statement);
      execute("INSERT INTO serac_version VALUES (?)", {std::to_string(next + 1)});
    });
  }
}

SqlResult Database::execute(const std::string& statement, const Strings& parameters) {
  const std::scoped_lock lock(mutex_);
  return connection_->execute(statement, parameters);
}

void Database::transaction(const std::function<void()>& work) {
  const std::scoped_lock lock(mutex_);
  if (in_transaction_) return work();
  execute("BEGIN");
  in_transaction_ = true;
  try {
    work();
    execute("COMMIT");
    in_transaction_ = false;
  } catch (...) {
    in_transaction_ = false;
    best_effort("roll back", [&] { execute("ROLLBACK"); });
    throw;
  }
}

std::vector<Json> Database::select(const std::string& table, const std::string& condition,
                                   const Strings& parameters) {
  const std::scoped_lock lock(mutex_);
  Strings& columns = columns_[table];
  if (columns.empty()) columns = connection_->columns_of(table);
  std::vector<Json> rows;
  for (const Strings& cells :
       execute(format("SELECT {} FROM {} WHERE {}", join(columns, ", "), table, condition), parameters)
           .rows) {
    Json& row = rows.emplace_back();
    for (const auto& [column, cell] : std::views::zip(columns, cells)) {
      row.set(column, is_number_column(column) ? Json(parse_integer(cell).value_or(0)) : Json(cell));
    }
  }
  return rows;
}

Json Database::row(const std::string& table, std::int64_t id) {
  std::vector<Json> rows = select(table, "id = ?", {std::to_string(id)});
  if (rows.empty()) fail(Fault::kNotFound, "there is no {} {}", table.substr(0, table.size() - 1), id);
  return std::move(rows.front());
}

Json Database::page(const std::string& table, const PageRequest& request) {
  const bool by_time = request.is_by_time;
  Strings conditions{by_time && request.before > 0
                         ? format("(time_ms, id) < (SELECT time_ms, id FROM {} WHERE id = ?)", table)
                         : "id < ?"};
  Strings parameters{
      std::to_string(request.before > 0 ? request.before : std::numeric_limits<std::int64_t>::max())};
  for (const auto& [column, value] : request.filters) {
    conditions.push_back(column + " = ?");
    parameters.push_back(value);
  }
  std::vector<Json> rows = select(table,
                                  format("{} ORDER BY {}id DESC LIMIT {}", join(conditions, " AND "),
                                         by_time ? "time_ms DESC, " : "", request.limit + 1),
                                  parameters);
  const bool has_more = std::ssize(rows) > request.limit;
  if (has_more) rows.pop_back();
  const Json next = has_more ? rows.back()["id"] : Json();
  return Json::object({{"items", Json::array(std::move(rows))}, {"next", next}});
}

std::int64_t Database::next_id(const std::string& table) {
  const std::scoped_lock lock(mutex_);
  if (!last_ids_.contains(table)) {
    const SqlResult greatest = execute("SELECT max(id) FROM " + table);
    last_ids_[table] = parse_integer(greatest.rows.at(0).at(0)).value_or(0);
  }
  return ++last_ids_[table];
}

void Database::insert(const std::string& table, const std::vector<Json>& rows) {
  for (const auto batch : rows | std::views::chunk(kRowsPerInsert)) {
    const Strings columns = batch.front().members() | std::views::keys | std::ranges::to<Strings>();
    Strings parameters;
    for (const Json& row : batch) {
      // By way of JSON, bytes that PostgreSQL would refuse as text are replaced.
      for (const std::string& column : columns) parameters.push_back(Json::parse(row[column].dump()).text());
    }
    const Strings tuples(batch.size(), format("({})", join(Strings(columns.size(), "?"), ", ")));
    execute(format("INSERT INTO {} ({}) VALUES {}", table, join(columns, ", "), join(tuples, ", ")),
            parameters);
  }
}

void Database::update(const std::string& table, const Json& row) {
  Strings settings;
  Strings parameters;
  for (const auto& [column, value] : row.members()) {
    settings.push_back(column + " = ?");
    parameters.push_back(Json::parse(value.dump()).text());
  }
  parameters.push_back(row["id"].text());
  execute(format("UPDATE {} SET {} WHERE id = ?", table, join(settings, ", ")), parameters);
}

void Database::erase_old_rows(const Strings& tables) {
  execute(folder_.empty() ? "VACUUM FULL " + join(tables, ", ") : "VACUUM");
  if (!folder_.empty()) execute("PRAGMA wal_checkpoint(TRUNCATE)");
}

}  // namespace serac
