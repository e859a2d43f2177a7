#include "catalog/hive/metastore.h"

#include <algorithm>

#include "base/connection_pool.h"
#include "base/json.h"
#include "base/retry.h"
#include "storage/path.h"

namespace serac {

Metastore::Metastore(Properties properties)
    : properties_(std::move(properties)), catalog_(find_property(properties_, {"catalog"}).value_or("")) {
  if (catalog_ == "hive") catalog_.clear();
  for (const std::string& uri : split(find_property(properties_, {"uri"}).value_or(""), ',')) {
    const PathParts parts = split_path(trim(uri));
    if (!trim(uri).empty() && parts.scheme != "thrift")
      fail(Fault::kUsage, "a hive catalog's uri must start with thrift://, as in thrift://metastore:9083");
    if (parts.scheme != "thrift" || parts.authority.empty() || parts.authority.ends_with(':') ||
        uri.contains('@')) {
      fail(Fault::kUsage, "a hive catalog needs the property uri, such as thrift://metastore:9083");
    }
    addresses_.push_back(format("{}{}", parts.authority, parts.authority.contains(':') ? "" : ":9083"));
  }
}

std::unique_ptr<MetastoreConnection> Metastore::connect() const {
  const std::size_t first = preferred_;
  for (std::size_t tried = 0;; ++tried) {
    const std::size_t index = (first + tried) % addresses_.size();
    try {
      auto connection = std::make_unique<MetastoreConnection>(addresses_[index], properties_);
      preferred_ = index;
      return connection;
    } catch (const Error& error) {
      if (error.fault() != Fault::kTransient || tried + 1 == addresses_.size()) throw;
    }
  }
}

void Metastore::with_connection(const std::function<void(MetastoreConnection&)>& use) const {
  ConnectionLease lease("hive " + Json(properties_).dump());
  lease.use([&] { use(lease.get<MetastoreConnection>([&] { return connect(); })); });
}

MetastoreReply Metastore::call(std::string_view method, const Thrift& arguments,
                               std::initializer_list<int> expected) const {
  MetastoreReply reply;
  with_connection([&](MetastoreConnection& connection) { reply = connection.call(method, arguments); });
  if (reply.exception == 0 || std::ranges::contains(expected, reply.exception)) return reply;
  const bool denied =
      reply.message.contains("AccessControlException") || reply.message.contains("Permission denied");
  fail(denied ? Fault::kDenied : Fault::kFailed, "the metastore fails {}: {}", method,
       split(reply.message, '\n').front());
}

MetastoreReply Metastore::read(std::string_view method, const Thrift& arguments,
                               std::initializer_list<int> expected) const {
  return RetryPolicy{.retries = 4}.run([&] { return call(method, arguments, expected); });
}

MetastoreReply Metastore::write(std::string_view method, const Thrift& arguments,
                                std::initializer_list<int> expected) {
  return call(method, arguments, expected);
}

std::string Metastore::qualified(const std::string& database) const {
  return catalog_.empty() ? database : format("@{}#{}", catalog_, database);
}

}  // namespace serac
