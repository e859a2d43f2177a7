#pragma once

#include <memory>

#include "base/aws/credentials.h"
#include "base/json.h"

namespace serac {

// Signs and sends calls to AWS Glue. Thread-safe. A missing thing throws kNotFound; a taken name or
// a stale version, kConflict.
class GlueClient {
 public:
  explicit GlueClient(const Properties& properties);

  std::string identity() const;

  // Both repeat a throttled call. Only read repeats one that may have arrived.
  Json read(std::string_view operation, Json arguments) const {
    return call(operation, std::move(arguments), true);
  }
  Json write(std::string_view operation, Json arguments) {
    return call(operation, std::move(arguments), false);
  }
  // The items under `list` on every page.
  std::vector<Json> read_all(std::string_view operation, Json arguments, std::string_view list) const;

 private:
  Json call(std::string_view operation, Json arguments, bool repeatable) const;

  HttpClient http_;
  std::unique_ptr<AwsCredentials> credentials_;
  std::string region_;
  std::string endpoint_;
  std::string catalog_id_;
};

}  // namespace serac
