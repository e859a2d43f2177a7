#include "base/sql/sql.h"

#include <future>
#include <thread>

#include "base/connection_pool.h"
#include "base/error.h"
#include "base/json.h"
#include "base/semaphore.h"
#include "base/sql/drivers.h"
#include "base/stop.h"
#include "base/uri.h"

namespace serac {
namespace {

// Splits `text` at the first `separator`, and returns what follows it.
std::string_view cut_tail(std::string_view& text, char separator) {
  const std::size_t at = text.find(separator);
  const std::string_view tail = at == std::string_view::npos ? "" : text.substr(at + 1);
  text = text.substr(0, at);
  return tail;
}

void parse_server(std::string_view rest, SqlAddress& address) {
  if (!rest.starts_with("//")) {
    address.database = percent_decode(rest);
    return;
  }
  rest.remove_prefix(2);
  address.database = percent_decode(cut_tail(rest, '/'));
  if (const std::size_t at = rest.rfind('@'); at != std::string_view::npos) {
    std::string_view user = rest.substr(0, at);
    address.options["password"] = percent_decode(cut_tail(user, ':'));
    address.options["user"] = percent_decode(user);
    rest.remove_prefix(at + 1);
  }
  Strings hosts;
  Strings ports;
  for (const std::string& server : split(rest, ',')) {
    const std::size_t colon = server.ends_with(']') ? std::string::npos : server.rfind(':');
    const std::string host = server.substr(0, colon);
    hosts.push_back(host.starts_with('[') ? host.substr(1, host.size() - 2) : percent_decode(host));
    ports.push_back(colon == std::string::npos ? "" : server.substr(colon + 1));
  }
  address.host = join(hosts, ",");
  address.port = join(ports, ",");
}

// The drivers block, and heed no stop token. So a call runs on a thread that a stop abandons.
template <typename Call>
auto abandon_on_stop(Call call) {
  if (!current_stop_token().stop_possible()) return call();
  std::packaged_task<decltype(call())()> task(std::move(call));
  auto result = task.get_future();
  std::thread worker(std::move(task));
  while (result.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready) {
    if (!current_stop_token().stop_requested()) continue;
    worker.detach();
    throw_if_stopped();
  }
  worker.join();  // So that what the call threw is this thread's alone.
  return result.get();
}

class StoppableConnection : public SqlConnection {
 public:
  explicit StoppableConnection(std::shared_ptr<SqlConnection> inner) : inner_(std::move(inner)) {}

  SqlResult execute(const std::string& statement, const Strings& parameters) override {
    return abandon_on_stop(
        [inner = inner_, statement, parameters] { return inner->execute(statement, parameters); });
  }

  Strings columns_of(const std::string& table) override {
    return abandon_on_stop([inner = inner_, table] { return inner->columns_of(table); });
  }

 private:
  const std::shared_ptr<SqlConnection> inner_;
};

// Connections to one SQLite file would wait for its lock by sleeping.
Semaphore& turns_at(const SqlAddress& address) {
  constexpr std::uint64_t kConnectionsPerServer = 8;
  static std::mutex mutex;
  static std::map<std::string, Semaphore> turns;
  const std::scoped_lock lock(mutex);
  return turns.try_emplace(address.to_string(), address.driver == "sqlite" ? 1 : kConnectionsPerServer)
      .first->second;
}

}  // namespace

SqlAddress SqlAddress::parse(std::string_view typed) {
  const std::string encoded = encode_password(typed);
  const std::string_view uri = encoded;
  const bool jdbc = uri.starts_with("jdbc:");
  std::string_view scheme = uri.substr(jdbc ? 5 : 0);
  std::string_view rest = cut_tail(scheme, ':');
  cut_tail(scheme, '+');

  if (scheme == "postgres") scheme = "postgresql";
  if (scheme == "mariadb") scheme = "mysql";

  SqlAddress address{.driver = std::string(scheme)};
  for (const std::string& pair : split(cut_tail(rest, '?'), '&')) {
    std::string_view key = pair;
    const std::string_view value = cut_tail(key, '=');
    if (!key.empty()) address.options[percent_decode(key)] = percent_decode(value);
  }
  if (address.driver == "postgresql" || address.driver == "mysql") {
    parse_server(rest, address);
  } else if (address.driver == "sqlite") {
    if (!jdbc && rest.starts_with("///")) rest.remove_prefix(3);
    if (rest.starts_with("file:")) rest.remove_prefix(5);
    while (rest.starts_with("//")) rest.remove_prefix(1);
    if (rest.empty() || rest == ":memory:") fail(Fault::kUsage, "the SQLite uri must name a file");
    address.database = rest;
  } else {
    fail(Fault::kUsage,
         "the uri must start with jdbc:sqlite:, jdbc:postgresql:, jdbc:mysql: or jdbc:mariadb:");
  }
  return address;
}

std::string SqlAddress::to_string() const {
  if (driver == "sqlite") return "sqlite:" + database;
  return format("{}://{}{}{}/{}", driver, host, port.empty() ? "" : ":", port, database);
}

std::unique_ptr<SqlConnection> connect_sql(const SqlAddress& address, SqlAccess access) {
  if (address.driver == "sqlite") return connect_sqlite(address, access);
  if (address.driver == "mysql") return connect_mysql(address, access);
  return connect_postgres(address, access);
}

void with_sql_connection(const SqlAddress& address, SqlAccess access,
                         const std::function<void(SqlConnection&)>& use) {
  const auto connect = [&]() -> std::shared_ptr<SqlConnection> {
    if (address.driver == "sqlite") return connect_sql(address, access);
    return std::make_shared<StoppableConnection>(
        abandon_on_stop([address, access] { return connect_sql(address, access); }));
  };
  const Semaphore::Permit turn = turns_at(address).acquire();
  ConnectionLease lease(
      format("{} {} {}", address.to_string(), access == SqlAccess::kWrite, Json(address.options).dump()));
  lease.use([&] {
    if (lease.get<SqlConnection>(connect).is_stale()) lease.discard();
    use(lease.get<SqlConnection>(connect));
  });
}

}  // namespace serac
